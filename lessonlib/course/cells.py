"""A lab's cells, and any page as Markdown."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

lazy import jupytext

from . import read_text
from .cache import compute_hash


class Cell(NamedTuple):
    kind: str  # "markdown" or "code"
    text: str
    id: str = ""  # the key under which the page stores the reader's edits
    tags: tuple[str, ...] = ()
    requires: str = ""  # a package that the page lacks; the site shows such a cell as a listing


def read_page_markdown(
    page: Path, get_hidden_parts: Callable[[Cell], list[str]] = lambda _: []
) -> str:
    """Converts a lab to a lesson whose examples are its cells. Hidden parts still run."""
    if page.suffix != ".py":
        return read_text(page)
    return "\n\n".join(
        format_cell(cell.id, cell.text, " ".join(get_hidden_parts(cell)), cell.requires)
        if cell.kind == "code"
        else cell.text * ("cell" not in get_hidden_parts(cell))
        for cell in parse_lab_cells(read_text(page))
    )


def format_cell(id: str, code: str, hidden_parts: str = "", requires: str = "") -> str:
    options = f'id="{id}" cell="{hidden_parts}"' + (f' requires="{requires}"' if requires else "")
    return f"````````python {options}\n{code}\n````````"


def parse_lab_cells(text: str) -> list[Cell]:
    return [
        Cell(
            cell.cell_type,
            cell.source,
            cell.metadata.get("id") or compute_hash(f"{index} {cell.source}"),
            tuple(cell.metadata.get("tags", ())),
            cell.metadata.get("requires", ""),
        )
        for index, cell in enumerate(jupytext.reads(text, "py:percent").cells)
    ]
