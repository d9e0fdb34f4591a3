"""Finds a function, class or method by name, for `::: source`."""

import ast
import textwrap
from functools import lru_cache
from typing import NamedTuple

from ..kit.discovery import CoursePackage
from . import PACKAGE, CourseError, read_text
from .library import list_course_files, list_library_files

ENTRY_POINTS = PACKAGE / "api.py"  # a listing shows the formula, not its validating wrapper


class Definition(NamedTuple):
    name: str
    path: str
    code: str


def find_definition(reference: str, package: CoursePackage) -> Definition:
    """`reference` is `name` or `Class.method`. A `module.` prefix selects among equal names.

    The course's own modules are searched first, then the library, then the lessons' modules.
    """
    module, _, unqualified = reference.partition(".")
    name = unqualified if unqualified and module.islower() else reference
    lesson_files = sorted(package.directory.glob("lessons/**/*.py"))
    course_files = [path for path in list_course_files(package) if path not in lesson_files]
    library_files = [path for path in list_library_files() if path != ENTRY_POINTS]
    groups = [
        {
            path: code
            for path in paths
            if path.suffix == ".py" and (code := _parse_definitions(read_text(path)).get(name))
        }
        for paths in (course_files, library_files, lesson_files)
    ]
    if name != reference:
        groups.insert(
            0, {p: code for group in groups for p, code in group.items() if p.stem == module}
        )
    matches = next(filter(None, groups), {})
    if not matches:
        raise CourseError(f"unknown source {name!r}: no function, class or method has this name")
    if len(matches) > 1:
        choices = ", ".join(f"{path.stem}.{name}" for path in matches)
        raise CourseError(f"ambiguous source {name!r}; write one of: {choices}")
    [(path, code)] = matches.items()
    root = package.directory if path.is_relative_to(package.directory) else PACKAGE
    return Definition(name, path.relative_to(root.parent).as_posix(), code)


@lru_cache(maxsize=512)
def _parse_definitions(source: str) -> dict[str, str]:
    nodes = {}
    for node in ast.parse(source).body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef):
            nodes[node.name] = node
        if isinstance(node, ast.ClassDef):
            methods = (child for child in node.body if isinstance(child, ast.FunctionDef))
            nodes |= {f"{node.name}.{method.name}": method for method in methods}
    lines = source.split("\n")
    return {
        name: textwrap.dedent("\n".join(lines[node.lineno - 1 : node.end_lineno]))
        for name, node in nodes.items()
    }
