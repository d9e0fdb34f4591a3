"""One build of one course, independent of the site generator that drives it."""

import re
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..course.cache import Files
from ..course.cells import read_page_markdown
from ..course.lesson_assets import LessonAssets
from ..course.notebooks import build_notebook_cells, serialize_notebook
from ..course.prerender import prerender
from ..course.project import Course
from ..course.source import PageSource
from . import assets, wheel
from .extension import CourseExtension, PageState
from .formulas import number_equations, typeset_html
from .labs import LabOptions, LabResult, run_lab
from .outputs import OutputRenderer
from .placeholders import PlaceholderStore
from .toolchain import build_bundles


class CourseBuild:
    """For each page: `start_page`, `set_page_text`, the Markdown conversion, `finish_page`.

    Then `collect_files` once, and `finish_html` on each page as the theme has rendered it.
    """

    def __init__(self, course: Course, site_url: str | None, lab_options: LabOptions) -> None:
        self.course, self.lab_options = course, lab_options
        self.bundles = build_bundles()
        self.placeholders = PlaceholderStore()
        self.page: PageState | None = None  # the page that is being converted
        self.notebook_urls: dict[Path, str] = {}  # relative to the site's root
        self.facts: dict[str, Any] = {}  # the page's scripts read these as `course`
        self._url = site_url and site_url + quote(course.url_prefix)
        self._lesson_assets = LessonAssets(course)
        self._outputs = OutputRenderer(self.placeholders, self.bundles["katex.js"])
        self._examples: dict[str, str] = {}
        self._notebooks: Files = {}
        self._pool = ThreadPoolExecutor()
        self._labs: dict[Path, Future[LabResult]] = {}
        self._asset_jobs = [
            self._pool.submit(assets.build_shared_assets, self.bundles, course.package),
            self._pool.submit(
                prerender,
                "wheels",
                f"{wheel.__name__}:build_wheels",
                course.package,
                key=wheel.NAME,
            ),
        ]

    def start_lab(self, lab: Path) -> str:
        """Starts executing the lab, and returns it as Markdown."""
        self._labs[lab] = self._pool.submit(run_lab, self.course.package, lab, self.lab_options)
        return read_page_markdown(lab, self.lab_options.list_hidden_parts)

    def prefetch_page(self, path: Path) -> None:
        if path.suffix == ".md":
            self._lesson_assets.prefetch([path])

    def start_page(self, path: Path) -> CourseExtension:
        """The Markdown extension for this page."""
        self.page = PageState(PageSource(path))
        return CourseExtension(self.page, self._lesson_assets, self._outputs, self._examples)

    def set_page_text(self, markdown: str) -> None:
        assert self.page
        self.page.text = markdown
        if lab := self._labs.get(self.page.source.path):
            self.page.cell_outputs, self.page.data_files = lab.result()

    def find_element_ids(self, html: str) -> list[str]:
        return re.findall(r' id="([^"]+)"', self.placeholders.restore(html))

    def finish_page(self, html: str, find_url: Callable[[Path], str | None]) -> str:
        """`find_url` gives a source file's URL from the site's root, if it is published."""
        assert self.page
        path = self.page.source.path
        if path.suffix == ".ipynb":
            html = typeset_html(html, self.bundles["katex.js"], self.placeholders)
        elif path in self._labs or path in self.course.list_lessons():
            name = self.course.get_notebook_path(path)
            resolve_link = partial(self._resolve_notebook_link, find_url)
            cells = build_notebook_cells(path, self._lesson_assets, self.page.text, resolve_link)
            install_cell = wheel.create_install_cell(self._url, self.course.package)
            self._notebooks[name] = serialize_notebook([install_cell, *cells])
            self.notebook_urls[path] = quote(self.course.url_prefix + name)
        self.page = None
        return html

    def collect_files(self) -> Files:
        """All that the pages refer to, by path from the site's root."""
        asset_files = {**job.result() for job in self._asset_jobs} | self._outputs.assets
        self.facts = assets.collect_facts(asset_files, self.course)
        files = {f"assets/{name}": content for name, content in asset_files.items()}
        return {self.course.url_prefix + n: data for n, data in (files | self._notebooks).items()}

    def finish_html(self, html: str) -> str:
        return number_equations(self.placeholders.restore(html))

    def close(self) -> None:
        """Cancels the jobs that have not started, so that an interrupted build stops."""
        self._lesson_assets.close()
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _resolve_notebook_link(
        self, find_url: Callable[[Path], str | None], target: Path, fragment: str
    ) -> str:
        """An absolute URL, since a notebook is opened away from the site."""
        if (url := find_url(target)) is None:
            return ""
        prefix = quote(self.course.url_prefix)
        url = (
            url.removeprefix(prefix) if url.startswith(prefix) else "../" * prefix.count("/") + url
        )
        return f"{self._url or wheel.SITE}{url}{f'#{fragment}' if fragment else ''}"
