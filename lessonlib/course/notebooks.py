"""Converts a lesson or a lab to a Jupyter notebook."""

import posixpath
import re
from functools import partial
from pathlib import Path
from urllib.parse import quote

import nbformat
from nbformat import v4

from ..kit.discovery import DEFAULT_PACKAGE
from ..kit.exercises.notebook import ANSWER_CELL_PREFIX, check_answer
from .cells import Cell, format_cell, read_page_markdown
from .directives import OutputFormat, expand_directives
from .jupyter_markdown import LinkResolver, convert_markdown, encode_data_url, flatten_admonitions
from .lesson_assets import ImageAsset, LessonAssets
from .markup import split_fences
from .project import Course
from .source import PageSource

KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}


class _NotebookFormat(OutputFormat):
    def render_image(self, picture: ImageAsset) -> str:
        return f"![{picture.alt}]({encode_data_url(picture.file, picture.content)})"

    def render_interactive(
        self, html: str, *, fallback: str = "", files: dict[str, str] | None = None
    ) -> str:
        return fallback

    def render_group(self, attributes: str, markdown: str) -> str:
        return markdown

    def render_answer_area(self, id: str, html: str) -> str:
        """An answer cell, and a cell that checks it."""
        package = self.lesson_assets.course.package
        exercise = self.lesson_assets.get_exercise(id)
        option = "" if package.name == DEFAULT_PACKAGE else f', package="{package.name}"'
        check = (
            f"from {check_answer.__module__} import check_answer\n\n"
            f'check_answer("{id}", {exercise.answer_name}{option})'
        )
        answer = format_cell(f"{ANSWER_CELL_PREFIX}{id}", f"# exercise: {id}\n{exercise.starter}")
        return f"{answer}\n\n{format_cell(f'check-{id}', check)}"

    def render_solution(self, id: str, markdown: str) -> str:
        return f"Решение с разбором есть [на сайте курса](#exercise-{id})."


def build_notebook_cells(
    page: Path, assets: LessonAssets, markdown: str = "", resolve_link: LinkResolver | None = None
) -> list[Cell]:
    """`markdown` is the page's text with its snippets expanded; by default the file is read.

    By default, links lead to the course's other notebooks, as `lessonlib start` writes them.
    """
    course = assets.course
    resolve_link = resolve_link or partial(
        resolve_notebook_link, course, [*course.list_lessons(), *course.list_labs()], page
    )
    text = (markdown or read_page_markdown(page)).expandtabs(4)
    text = expand_directives(text, _NotebookFormat(assets, PageSource(page)))
    cells, prose = [], ""
    for part in split_fences(flatten_admonitions(convert_markdown(text, page, resolve_link))):
        if isinstance(part, str):
            prose += part
        elif part.is_cell if page.suffix == ".py" else part.is_example:
            cells += [Cell("markdown", prose.strip()), Cell("code", part.code, part.id)]
            prose = ""
        else:  # a listing, without the fence's options
            prose += re.sub(r"([`~]{3,}).*", rf"\g<1>{part.language}", part.text, count=1)
    return [cell for cell in [*cells, Cell("markdown", prose.strip())] if cell.text]


def resolve_notebook_link(
    course: Course, pages: list[Path], source: Path, target: Path, fragment: str
) -> str:
    """The path of `target`'s notebook relative to `source`'s; "" unless it is among `pages`."""
    if target not in pages or (target == source and fragment):
        return ""
    start = posixpath.dirname(course.get_notebook_path(source))
    return quote(posixpath.relpath(course.get_notebook_path(target), start))


def serialize_notebook(cells: list[Cell]) -> bytes:
    """Cell ids are sequential, so equal `cells` give equal bytes."""
    nodes = [
        v4.new_code_cell(cell.text, id=f"cell-{index}", metadata={"id": cell.id})
        if cell.kind == "code"
        else v4.new_markdown_cell(cell.text, id=f"cell-{index}")
        for index, cell in enumerate(cells)
    ]
    notebook = v4.new_notebook(cells=nodes, metadata={"kernelspec": KERNELSPEC})
    return str(nbformat.writes(notebook, split_lines=False)).encode()
