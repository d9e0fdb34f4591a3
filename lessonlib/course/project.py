"""Where a course's pages and code are. Its `lessonlib` entry in mkdocs.yml says so."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any

import yaml

from ..kit.discovery import DEFAULT_PACKAGE, CoursePackage
from ..kit.exercises import Exercise
from . import PACKAGE, CourseError, glossary, read_text
lazy from . import directives  # it imports this module

# A wheel carries docs/ and mkdocs.yml inside the package; a checkout keeps them beside it.
_BUNDLE = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent
BUNDLED_CONFIG_FILE = _BUNDLE / "mkdocs.yml"
_OPTION_NAMES = ("root", "package", "id")
COURSE_VARIABLE = "LESSONLIB_COURSE"  # selects one of a site's courses by id


@dataclass(frozen=True)
class Course:
    id: str
    config_file: Path  # the site's mkdocs.yml
    pages_directory: Path  # holds lessons/, labs/, and optionally index.md and glossary.md
    package: CoursePackage
    root: str = ""  # the plugin's option: a subdirectory of docs_dir, "." or, if not set, ""
    nested_directories: tuple[Path, ...] = ()  # the roots of the site's other courses in this one

    @property
    def is_whole_site(self) -> bool:
        return self.root == "."

    @property
    def url_prefix(self) -> str:
        """The path from the site's root to the course's, such as "block-7/diffusion/" or ""."""
        return "" if self.root in ("", ".") else f"{self.root}/"

    @property
    def exercises(self) -> dict[str, Exercise]:
        return self.package.exercises

    @property
    def storage_prefix(self) -> str:
        """The start of every key under which a browser stores the reader's work."""
        return "lessonlib:" if self.id == DEFAULT_PACKAGE else f"lessonlib/{self.id}:"

    @property
    def work_file_stem(self) -> str:
        """The name of the reader's saved-work file, before its date."""
        return "diffusion-work" if self.id == DEFAULT_PACKAGE else f"{self.id}-work"

    def list_lessons(self) -> list[Path]:
        paths = self.pages_directory.glob("lessons/**/*.md")
        return sorted(path for path in paths if path.stem != "index")

    def list_labs(self) -> list[Path]:
        """A module without cells is a lab's helper, not a lab."""
        paths = self.pages_directory.glob("labs/*.py")
        return sorted(path for path in paths if "# %%" in read_text(path))

    def list_markdown_pages(self) -> list[Path]:
        return sorted(filter(self.contains_page, self.pages_directory.rglob("*.md")))

    def contains_page(self, page: Path) -> bool:
        """All pages under `root` are the course's. Without it, they may be mixed with a host's."""
        is_nested = any(map(page.is_relative_to, self.nested_directories))
        if is_nested or not page.is_relative_to(self.pages_directory):
            return False
        path = page.relative_to(self.pages_directory)
        if self.root or path.parts[0] in ("lessons", "labs", glossary.FILE_NAME):
            return True
        is_bundled = self.package.name == DEFAULT_PACKAGE and (_BUNDLE / "docs" / path).is_file()
        if is_bundled and path.stem != "index":
            return True
        return page.suffix == ".md" and page.is_file() and directives.has_directive(read_text(page))

    def get_notebook_path(self, page: Path) -> str:
        """Like "notebooks/010-name.ipynb", or "notebooks/BLOCK-010-name.ipynb" in a block."""
        _, *parts = page.relative_to(self.pages_directory).with_suffix(".ipynb").parts
        return f"notebooks/{'-'.join(parts)}"


def create_courses(
    config_file: Path, docs_directory: Path, options: Iterable[Mapping[str, str]]
) -> tuple[Course, ...]:
    """A site's courses, from the options of each `lessonlib` entry in its mkdocs.yml."""
    courses = [_create_course(config_file, docs_directory, **entry) for entry in options]
    for first, second in combinations(courses, 2):
        if first.id == second.id:
            raise CourseError(f"two courses have the id {first.id!r}: set `id` for one of them")
        if first.pages_directory == second.pages_directory:
            raise CourseError(f"courses {first.id!r} and {second.id!r} need different `root`s")
    roots = [course.pages_directory for course in courses]
    return tuple(
        replace(course, nested_directories=tuple(r for r in roots if root in r.parents))
        for course, root in zip(courses, roots, strict=True)
    )


def _create_course(
    config_file: Path, docs_directory: Path, root: str = "", package: str = "", id: str = ""
) -> Course:
    pages_directory = Path(os.path.normpath(docs_directory / root))
    if not pages_directory.is_relative_to(docs_directory) or not pages_directory.is_dir():
        raise CourseError(f"`root` must be a directory inside {docs_directory}, got {root!r}")
    course_package = _find_package(package or DEFAULT_PACKAGE, config_file.parent)
    if not re.fullmatch(r"[\w.-]+", id := id or course_package.name):
        raise CourseError(f"`id` may hold only letters, digits, '_', '.' and '-', got {id!r}")
    root = root and pages_directory.relative_to(docs_directory).as_posix()
    course = Course(id, config_file, pages_directory, course_package, root)
    pages = [*course.list_lessons(), *course.list_labs()]
    if not root and not pages and (lesson := next(docs_directory.glob("**/lessons/*.md"), None)):
        expected = lesson.parent.parent.relative_to(docs_directory).as_posix()
        raise CourseError(f"{docs_directory} has no lessons/: set the plugin's `root: {expected}`")
    notebooks: dict[str, Path] = {}
    for page in pages:
        if (other := notebooks.setdefault(course.get_notebook_path(page), page)) != page:
            raise CourseError(f"{other} and {page} would have the same notebook: rename one")
    return course


def find_config_file() -> Path:
    """The mkdocs.yml of the current project, or else the bundled course's."""
    courses = find_courses(Path.cwd())
    return courses[0].config_file if courses else BUNDLED_CONFIG_FILE


def find_course(directory: Path | None = None) -> Course:
    """The course of the project that `directory` (by default, the current one) is in.

    Outside any project it is the course that ships in this package.
    """
    courses = find_courses(directory or Path.cwd()) or load_courses(BUNDLED_CONFIG_FILE)
    id = os.environ.get(COURSE_VARIABLE)
    selected = [course for course in courses if not id or course.id == id]
    if len(selected) != 1:
        ids = ", ".join(course.id for course in courses)
        raise CourseError(f"set the environment variable {COURSE_VARIABLE} to one of: {ids}")
    return selected[0]


def find_courses(directory: Path) -> tuple[Course, ...]:
    """The courses of the nearest mkdocs.yml in or above `directory`."""
    directory = directory.resolve()
    for parent in [directory, *directory.parents]:
        for config_file in (parent / "mkdocs.yml", parent / "mkdocs.yaml"):
            if config_file.is_file():
                return load_courses(config_file)
    return ()


@cache
def load_courses(config_file: Path) -> tuple[Course, ...]:
    """Reads mkdocs.yml without MkDocs, which `start` and `check` do not require."""
    if not re.search(rb"lessonlib|INHERIT", config_file.read_bytes()):
        return ()  # an unrelated project, whose file need not even be valid
    settings = _read_settings(config_file)
    plugins = settings.get("plugins") or []
    entries: list[Any] = [{p: {}} if isinstance(p, str) else p for p in plugins]
    docs_directory = (config_file.parent / settings.get("docs_dir", "docs")).resolve()
    options = [
        {key: (entry["lessonlib"] or {}).get(key, "") for key in _OPTION_NAMES}
        for entry in ([plugins] if isinstance(plugins, dict) else entries)
        if "lessonlib" in entry
    ]
    return create_courses(config_file, docs_directory, options)


def _read_settings(config_file: Path) -> dict[str, Any]:
    try:  # BaseLoader reads every scalar as a string, and evaluates no tag
        settings: dict[str, Any] = yaml.load(read_text(config_file), yaml.BaseLoader) or {}
    except yaml.YAMLError as error:
        raise CourseError(f"{config_file} is not valid YAML: {error}") from error
    if (parent := settings.get("INHERIT")) and (config_file.parent / parent).is_file():
        return _read_settings(config_file.parent / parent) | settings
    return settings


def _find_package(name: str, project_directory: Path) -> CoursePackage:
    if not name.isidentifier() or name in sys.stdlib_module_names:
        raise CourseError(f"`package` must name a top-level package of the course, got {name!r}")
    if name != DEFAULT_PACKAGE and (project_directory / name).is_dir():
        return CoursePackage(name, (project_directory / name).resolve())
    try:
        return CoursePackage.find(name)
    except LookupError as error:
        raise CourseError(f"`package`: {error}, and {project_directory} has none") from error
