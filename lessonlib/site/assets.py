"""The files under assets/ that do not depend on any page's text."""

import json
from typing import Any

from ..course.cache import Files, compute_hash
from ..course.project import Course
from ..kit.discovery import CoursePackage
from . import fonts
from .runtime import MANIFEST_PATH, build_runtime


def build_shared_assets(bundles: Files, package: CoursePackage) -> Files:
    return (
        {name: bundles[name] for name in ("page.js", "editor.js")}
        | {f"fonts/{name}": data for name, data in bundles.items() if name.endswith(".woff2")}
        | {name: data for name, data in bundles.items() if name.startswith("licenses/")}
        | build_runtime(bundles, package)
        | {"licenses/katex-fonts.txt": fonts.create_licence(bundles)}
    )


def collect_facts(assets: Files, course: Course) -> dict[str, Any]:
    """The page's `course` object. `version` is in script URLs, so that no two builds are mixed."""
    scripts = [data for name, data in assets.items() if name.endswith((".js", "lessonlib.zip"))]
    return {
        "runtime": json.loads(assets[MANIFEST_PATH]),
        "version": compute_hash(*scripts)[:8],
        "storagePrefix": course.storage_prefix,
        "workFileStem": course.work_file_stem,
    }
