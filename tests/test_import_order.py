"""Imports between the packages of `lessonlib` run one way."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

import lessonlib

PACKAGE = Path(lessonlib.__file__).parent

# A component imports only itself and those before it. `__init__` stands for the public names.
LIBRARY = [
    "validation",
    "broadcasting",
    "iteration",
    "diffusion",
    "loading",
    "data",
    "continuous",
    "discrete",
    "nn",
    "evaluation",
    "plotting",
    "api",
    "__init__",
]
ENGINE = ["kit", "course", "browser", "site", "grading", "testing", "cli"]
CONTENT = ["catalogue", "lessons"]
ORDER = LIBRARY + ENGINE + CONTENT
COMPONENTS = sorted(
    path.stem for path in PACKAGE.iterdir() if path.suffix == ".py" or any(path.glob("*.py"))
)


def list_imported_components(source, package):
    """The components that `source` imports, inside functions too."""
    modules = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            modules += [f"{parent}.{alias.name}" for alias in node.names]
    names = [[*module.split("."), ""] for module in modules]
    return {
        name[1] if name[1] in COMPONENTS else "__init__" for name in names if name[0] == "lessonlib"
    }


@pytest.mark.parametrize("component", COMPONENTS)
def test_a_component_imports_only_earlier_ones(component):
    assert component in ORDER, "add the new component to the import order"
    allowed = set(ORDER[: ORDER.index(component) + 1])
    if component in CONTENT:
        allowed -= set(ENGINE) - {"kit"}
    for path in [*PACKAGE.glob(f"{component}.py"), *PACKAGE.glob(f"{component}/**/*.py")]:
        package = ".".join(path.relative_to(PACKAGE.parent).parent.parts)
        assert list_imported_components(path.read_text(), package) - allowed == set(), path


def test_every_form_of_import_is_seen():
    source = (
        "import lessonlib.site, numpy\nfrom .. import nn, cosine\ndef f(): from ..kit.x import y"
    )
    assert list_imported_components(source, "lessonlib.data") == {"site", "nn", "__init__", "kit"}
