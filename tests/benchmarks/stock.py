"""Lesson 010 on stock Material, with KaTeX in the browser."""

import json
import re
import shutil

from lessonlib.course import read_text
from lessonlib.course.source import strip_comments
from lessonlib.site.toolchain import install_packages
from tests.browser.harness import PACKAGES
from tests.course import COURSE
from tests.docs import original
from tests.projects import run_module, write_files

CONFIG = {
    "site_name": "stock",
    "theme": {"name": "material", "language": "ru", "font": False},
    "extra_css": ["lib/katex.min.css"],
    "extra_javascript": ["lib/katex.min.js", "lib/contrib/auto-render.min.js", "start.js"],
    "markdown_extensions": [
        *["admonition", "pymdownx.details", "pymdownx.superfences", "pymdownx.highlight"],
        {"pymdownx.arithmatex": {"generic": True}},
    ],
}
START_SCRIPT = "renderMathInElement(document.body, {trust: true, strict: false})"


def build_original_text(lesson):
    """The user's text alone, which has a third of the lesson's formulas."""
    headings = {line.lstrip("# "): line for line in lesson.splitlines() if line.startswith("#")}
    return "\n\n".join(headings.get(line, line) for line in original.PROSE)


def build_whole_text(lesson):
    """The lesson's Markdown, without the figures, widgets, listings and exercises of directives."""
    return re.sub(r"(?m)^ *:::.*|(?<=```pycon) .*", "", strip_comments(lesson))


BASELINES = {"original": build_original_text, "whole": build_whole_text}


def build_all(directory):
    """Writes each site to `directory/NAME`."""
    lesson = read_text(COURSE.list_lessons()[0])
    with install_packages(PACKAGES) as packages:
        for name, build_text in BASELINES.items():
            project = packages / name
            shutil.copytree(packages / "node_modules/katex/dist", project / "docs/lib")
            pages = {"docs/start.js": START_SCRIPT, "docs/index.md": build_text(lesson)}
            write_files(project, pages | {"mkdocs.yml": json.dumps(CONFIG)})
            run_module(project, "mkdocs", "build", "-d", directory / name).check_returncode()
