"""The library as a wheel on the site, so that a downloaded notebook can install it from there."""

import base64
import hashlib
import io
import zipfile
from importlib.metadata import version
from pathlib import Path

from ..course import PACKAGE
from ..course.cache import BuildResult, Files
from ..course.cells import Cell
from ..course.library import LIBRARY, find_importable_files, list_course_files
from ..kit.discovery import CoursePackage
from ..kit.exercises import notebook

SITE = "%SITE%"  # the page puts the site's address here when the reader downloads a notebook
_VERSION = version(PACKAGE.name)
NAME = f"{PACKAGE.name}-{_VERSION}-py3-none-any.whl"
# Lower than the project's own bounds, so that Colab's packages satisfy them.
_REQUIRES_PYTHON = ">=3.13"
_REQUIREMENTS = [
    "numpy>=2.1",
    "matplotlib>=3.10",
    "pillow>=11",
    "pillow-heif>=1",
    "scikit-learn>=1.6",
]


def create_install_cell(course_url: str | None, package: CoursePackage) -> Cell:
    names = dict.fromkeys([LIBRARY.name, package.name])
    urls = " ".join(f"{course_url or SITE}assets/{_get_wheel_name(name)}" for name in names)
    is_missing = " or ".join(f'not find_spec("{name}")' for name in names)
    return Cell(
        "code",
        "# Если библиотеки ещё нет, ставим её с сайта курса.\n"
        "from importlib.metadata import distributions\n"
        "from importlib.util import find_spec\n\n"
        f"if {is_missing}:\n"
        "    # Уже установленный Pillow не трогаем, иначе понадобится перезапуск.\n"
        """    pins = " ".join(f"pillow=={p.version}" for p in distributions(name="pillow"))\n"""
        f"    %pip install --quiet {urls} {{pins}}",
    )


def build_wheels(package: CoursePackage) -> BuildResult:
    """The library, and the course's own package if it has one: all that a notebook imports."""
    paths = find_importable_files(package, [Path(notebook.__file__), *list_course_files(LIBRARY)])
    wheels = {}
    for name in {LIBRARY.name, package.name}:
        files = {
            key: path.read_bytes() for key, path in paths.items() if key.startswith(f"{name}/")
        }
        wheels[_get_wheel_name(name)] = _build_wheel(name, files)
    return BuildResult(wheels)


def _get_wheel_name(name: str) -> str:
    return NAME.replace(PACKAGE.name, name, 1)


def _build_wheel(name: str, files: Files) -> bytes:
    fields = [("Metadata-Version", "2.1"), ("Name", name), ("Version", _VERSION)]
    fields += [("Requires-Python", _REQUIRES_PYTHON)]
    fields += [("Requires-Dist", requirement) for requirement in _REQUIREMENTS]
    info = f"{name}-{_VERSION}.dist-info"
    files[f"{info}/METADATA"] = "".join(f"{field}: {value}\n" for field, value in fields).encode()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    rows = [
        f"{name},sha256={_encode_record_hash(data)},{len(data)}\n" for name, data in files.items()
    ]
    files[f"{info}/RECORD"] = "".join([*rows, f"{info}/RECORD,,\n"]).encode()
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _encode_record_hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
