"""A lab as Sybil reads it: the prose as Markdown on the same lines, and cells to run on demand."""

import contextlib
import re
import symtable
import sys
from pathlib import Path
from unittest.mock import patch

from sybil import Document

from ..course.cells import parse_lab_cells


class LabDocument(Document):
    def __init__(self, text: str, path: str) -> None:
        lines = text.split("\n")
        prose, line_number = [""] * len(lines), 0
        self._pending_cells: list[tuple[int, str]] = []  # the last line's number, and the code
        for cell in parse_lab_cells(text):
            indices = []
            for line in filter(str.strip, cell.text.split("\n")):
                indices.append(_find_line(lines, line, start=line_number))
                line_number = indices[-1] + 1
                prose[indices[-1]] = line if cell.kind == "markdown" else ""
            if indices and cell.kind == "code":
                code = "\n" * indices[0] + "\n".join(lines[indices[0] : line_number])
                self._pending_cells.append((line_number, code))
        super().__init__("\n".join(prose), path)

    def run_required_cells(self, code: str, line_number: int) -> None:
        """Runs the cells above `line_number` if `code` uses a name that one of them binds."""
        cells = [cell for last_line, cell in self._pending_cells if last_line < line_number]
        used_names = set(re.findall(r"\w+", code))
        if not any(used_names & self._find_bound_names(cell) for cell in cells):
            return
        del self._pending_cells[: len(cells)]
        self.namespace["__name__"] = "__main__"
        directory = str(Path(self.path).parent)
        with contextlib.chdir(directory), patch.object(sys, "path", [directory, *sys.path]):
            for cell in cells:
                exec(compile(cell, self.path, "exec"), self.namespace)

    def _find_bound_names(self, cell: str) -> set[str]:
        return {
            symbol.get_name()
            for symbol in symtable.symtable(cell, self.path, "exec").get_symbols()
            if symbol.is_assigned()
            or (symbol.is_imported() and symbol.get_name() not in self.namespace)
        }


def _find_line(file_lines: list[str], cell_line: str, start: int) -> int:
    return next(
        index
        for index in range(start, len(file_lines))
        if cell_line.strip() in file_lines[index] and not file_lines[index].startswith("# %%")
    )
