"""Executes a lab through mkdocs-jupyter, in a subprocess, and converts its cells' outputs."""

import base64
import io
import json
import os
import pickle
import re
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from html import escape
from pathlib import Path
from typing import Any, NamedTuple, Self
from xml.etree import ElementTree

lazy from mkdocs_jupyter.convert import nb2html
lazy from nbclient.exceptions import CellExecutionError
lazy from nbconvert.filters import markdown2html
lazy from PIL import Image

from ..course import CourseError, read_text
from ..course.cache import BuildResult
from ..course.cells import Cell, parse_lab_cells
from ..course.inputs import FileAccessTracker
from ..course.notebooks import serialize_notebook
from ..course.prerender import prerender
from ..kit.discovery import CoursePackage
from .outputs import Output

DEFAULT_ALT = "Рисунок, который строит код выше"
_JSON_TEMPLATE = Path(__file__).with_name("notebook_json.j2")


@dataclass(frozen=True)
class LabOptions:
    """The mkdocs-jupyter settings that apply to labs, with our defaults."""

    execute: bool = True
    execute_ignore: Sequence[str] = ()
    allow_errors: bool = False
    kernel_name: str = ""
    include_source: bool = False
    show_input: bool = True
    no_input: bool = False
    remove_tag_config: Mapping[str, Sequence[str]] = frozendict()

    @classmethod
    def select(cls, settings: Mapping[str, Any]) -> Self:
        return cls(**{f.name: settings[f.name] for f in fields(cls) if f.name in settings})

    def list_hidden_parts(self, cell: Cell) -> list[str]:
        parts = [
            part
            for part in ("cell", "input", "all_outputs")
            if {*cell.tags} & {*self.remove_tag_config.get(f"remove_{part}_tags", ())}
        ]
        return parts + ["input"] * (self.no_input or not self.show_input)


class LabResult(NamedTuple):
    cell_outputs: dict[str, list[Output]]  # by cell id
    data_files: list[str]  # the files in the lab's directory that its cells read


def run_lab(package: CoursePackage, lab: Path, options: LabOptions) -> LabResult:
    """mkdocs-jupyter's own cache is not used, since it misses changed modules and data."""
    cells = {
        cell.id: cell.text
        for cell in parse_lab_cells(read_text(lab))
        if cell.kind == "code" and not cell.requires
    }
    for code in cells.values():
        if magic := re.search(r"^(%%?[a-z]|![a-z]).*", code, re.MULTILINE):
            raise CourseError("the page's Python cannot run IPython's magics", near=magic[0])
    if not cells or not options.execute or any(map(lab.match, options.execute_ignore)):
        return LabResult({id: [] for id in cells}, [])
    arguments = cells, {"allow_errors": options.allow_errors, "kernel_name": options.kernel_name}
    job = f"{__name__}:execute_cells"
    files = prerender(f"lab-{lab.stem}", job, package, *arguments, cwd=lab.parent)
    return LabResult(*pickle.loads(files["result"]))


def execute_cells(
    package: CoursePackage, cells: dict[str, str], settings: dict[str, Any]
) -> BuildResult:
    lab_directory = Path.cwd()
    with tempfile.TemporaryDirectory() as temporary_directory:
        notebook, inputs_file = (Path(temporary_directory, n) for n in ("lab.ipynb", "inputs"))
        module = f"__import__({__name__!r}, fromlist='_')"
        setup = f"_tracker = {module}.set_up_kernel{str(lab_directory), str(package.directory)}"
        teardown = f"{module}.save_inputs(_tracker, {str(inputs_file)!r})"
        sources = [setup, *cells.values(), teardown]
        notebook.write_bytes(serialize_notebook([Cell("code", source) for source in sources]))
        os.environ |= _configure_kernel(Path(temporary_directory))
        try:
            export = nb2html(str(notebook), True, custom_template=str(_JSON_TEMPLATE), **settings)
        except CellExecutionError as error:
            raise CourseError(f"a cell failed: {_strip_ansi(str(error))}") from error
        inputs = pickle.loads(inputs_file.read_bytes())
    _, *executed_cells, _ = json.loads(base64.b64decode(export.split()[0]))["cells"]
    outputs = [[*map(_convert_output, cell["outputs"])] for cell in executed_cells]
    local_files = [path for path in inputs if path.is_relative_to(lab_directory) and path.is_file()]
    data_files = sorted(path.relative_to(lab_directory).as_posix() for path in local_files)
    result = dict(zip(cells, outputs, strict=True)), data_files
    # The directory is an input, since a cell may have tested whether a file exists.
    return BuildResult({"result": pickle.dumps(result)}, [*inputs, lab_directory])


def set_up_kernel(lab_directory: str, course_directory: str) -> FileAccessTracker:
    """The kernel's first cell. Warnings then name no path of this machine."""
    os.chdir(lab_directory)
    warnings.formatwarning = lambda message, kind, *_, **__: f"{kind.__name__}: {message}\n"
    return FileAccessTracker(Path(course_directory))


def save_inputs(tracker: FileAccessTracker, output_file: str) -> None:
    """The kernel's last cell."""
    inputs = tracker.list_inputs()
    Path(output_file).write_bytes(pickle.dumps(inputs))


def _configure_kernel(config_directory: Path) -> dict[str, str]:
    """Writes nbconvert's configuration, and returns the environment variables that select it."""
    # Over TCP the kernel warns that its traffic is not encrypted.
    ipc = {"transport": "ipc", "ip": str(config_directory / "kernel")} if os.name == "posix" else {}
    # The kernel's timer splits printed text at arbitrary points, so the streams are coalesced.
    steps = [f"nbconvert.preprocessors.{s}Preprocessor" for s in ("Execute", "CoalesceStreams")]
    config = {
        "KernelManager": ipc,
        "Exporter": {"default_preprocessors": steps},
        "CoalesceStreamsPreprocessor": {"enabled": True},
    }
    (config_directory / "jupyter_nbconvert_config.json").write_text(json.dumps(config))
    return {
        "JUPYTER_CONFIG_PATH": str(config_directory),
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    }


def _convert_output(output: dict[str, Any]) -> Output:
    """`output` is an nbformat output. Of several MIME types, the first that matches is used."""
    match output.get("data", output):
        case {"text/html": html}:
            return {"type": "html", "html": html}
        case {"text/markdown": markdown}:
            return {"type": "html", "html": markdown2html(markdown)}
        case {"image/svg+xml": svg}:
            return _convert_svg(svg.encode())
        case {"text/latex": latex}:
            return {"type": "html", "html": escape(latex, quote=False)}
        case {"image/png": encoded} | {"image/jpeg": encoded} | {"image/gif": encoded}:
            return _convert_bitmap(base64.b64decode(encoded))
        case {"text/plain": text} | {"text": text}:
            return {"type": "text", "text": _strip_ansi(text)}
        case {"ename": name, "evalue": message}:
            return {"type": "text", "text": f"{name}: {_strip_ansi(message)}"}
    return {"type": "text", "text": ""}


def _strip_ansi(text: str) -> str:
    return re.sub(r"\x1b\[[\d;]*m", "", text)


def _convert_bitmap(content: bytes) -> Output:
    image = Image.open(io.BytesIO(content))
    metadata = {"alt": DEFAULT_ALT, "width": image.width, "height": image.height}
    return {"type": "image", "suffix": str(image.format).lower(), "content": content, **metadata}


def _convert_svg(content: bytes) -> Output:
    svg = ElementTree.fromstring(content)
    size = {side: svg.get(side, "") for side in ("width", "height")}
    return {
        "type": "image",
        "suffix": "svg",
        "content": content,
        "alt": svg.findtext("{*}title") or DEFAULT_ALT,
        "photo": svg.find(".//{*}image") is not None,
        **{side: int(length) if length.isdigit() else 0 for side, length in size.items()},
    }
