"""Chromium and a static server, for the browser tests and the benchmarks."""

import gzip
import re
import shutil
import threading
import time
from contextlib import contextmanager, suppress
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from lessonlib.course.cells import read_page_markdown
from lessonlib.course.markup import find_fences
from tests.course import COURSE, DOCS

CHROMIUM = ["chromium", "chromium-browser", "google-chrome"]
# For short-lived pages: no optimizing compiler, and fewer processes.
LOW_OVERHEAD_FLAGS = [
    "--js-flags=--no-turbofan --single-threaded-gc --min-semi-space-size=16",
    "--process-per-site",
    "--disable-gpu",
    "--in-process-gpu",
]
PACKAGES = Path(__file__).with_name("packages")


def get_page_path(source):
    return source.relative_to(DOCS).with_suffix(".html").as_posix()


def read_page_source(path):
    source = DOCS / path.replace(".html", ".md")
    return read_page_markdown(source if source.exists() else source.with_suffix(".py"))


def has_examples(path):
    return any(fence.is_example for fence in find_fences(read_page_source(path)))


LESSONS = [get_page_path(path) for path in [*COURSE.list_lessons(), *COURSE.list_labs()]]
PAGES = LESSONS + [
    get_page_path(path) for path in sorted([*DOCS.glob("*.md"), *DOCS.glob("authoring/*.md")])
]
FIRST_LESSON = LESSONS[0]
WIDGET_PAGES = {
    name: get_page_path(path)
    for path in [DOCS / "index.md", *COURSE.list_lessons()]
    for name in re.findall(r"^\s*::: widget (\S+)", path.read_text("utf-8"), re.MULTILINE)
}
PHONE = {"width": 390, "height": 664, "has_touch": True, "is_mobile": True}
# Why a widget is not wholly and legibly on the screen, below the header if that is visible.
FIND_FIT_ERRORS = """(form) => {
  const errors = [], {top, bottom} = form.getBoundingClientRect();
  const minTop = form.closest("dialog") ? 0 : document.querySelector(".md-header").offsetHeight;
  if (top < minTop || bottom > innerHeight + 1) errors.push(`spans ${top}..${bottom}`);
  if (form.scrollHeight > form.clientHeight + 1) errors.push("scrolls");
  for (const figure of form.querySelectorAll("figure:not(.words)")) {
    const {width, height, right} = figure.querySelector(".box > *").getBoundingClientRect();
    if (right > figure.getBoundingClientRect().right + 1) errors.push("a panel overflows");
    if (height < 25 || width * height < 6000) errors.push(`a panel is ${width}×${height}`);
  }
  return errors;
}"""
SEARCH_RESULTS = ".md-search-result__list a"


def launch_chromium(playwright, *, whole=True):
    """The system's Chromium, or else the one from `playwright install chromium`.

    Its headless shell opens a page in half the time, but has no back/forward cache.
    """
    found = filter(None, map(shutil.which, ["chromium-headless-shell"] * (not whole) + CHROMIUM))
    return playwright.chromium.launch(
        executable_path=next(found, None),
        channel="chromium" if whole else None,
        args=[] if whole else LOW_OVERHEAD_FLAGS,
        ignore_default_args=["--disable-back-forward-cache"],  # browsers enable it by default
    )


@cache
def _compress_file(path):
    return gzip.compress(path.read_bytes(), 6)


class _Handler(SimpleHTTPRequestHandler):
    """Like GitHub Pages: gzip for text, and ten minutes of caching."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        path = Path(self.translate_path(self.path))
        path = path / "index.html" if path.is_dir() else path
        if not path.is_file() or path.name in self.server.missing_files:
            return self.send_error(404)
        text = path.suffix in (".html", ".css", ".js", ".mjs", ".json", ".svg", ".wasm")
        body = _compress_file(path) if text else path.read_bytes()
        if path.name in self.server.empty_files:
            body, text = b"", False
        self.server.responses.append((path.name, len(body)))
        if self.server.bytes_per_second:  # one shared link; DevTools does not slow a worker's
            with self.server.link:
                time.sleep(len(body) / self.server.bytes_per_second)
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(path))
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "max-age=600")
        if text:
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        return self.wfile.write(body)

    def handle(self):
        with suppress(ConnectionError):  # the page was closed
            super().handle()

    def log_message(self, *_):
        pass


@contextmanager
def serve_directory(directory):
    """A loopback server with its own origin. `responses` lists (file name, byte count).

    Names in `missing_files` get status 404, and those in `empty_files` an empty body.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=directory)) as server:
        server.url, server.responses = f"http://127.0.0.1:{server.server_port}", []
        server.missing_files, server.empty_files = set(), set()
        server.bytes_per_second, server.link = None, threading.Lock()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def wait_for_layout(page):
    """Until the deferred sections are laid out and resize observers have run."""
    page.wait_for_selector(".at-top", state="detached")
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")


def open_all_details(page):
    page.evaluate("document.querySelectorAll('details').forEach(box => box.open = true)")


def type_code(example, code):
    if example.locator("[name=edit]").is_visible():
        example.locator("[name=edit]").click()
    example.locator(".cm-content").press("ControlOrMeta+a")
    example.page.keyboard.insert_text(code)


# Waiting inside the page is far cheaper than polling its thousands of elements from Playwright.
_WAIT_FOR_RUN = """(example) => new Promise((resolve) => {
  const button = example.querySelector("[name=run]"), text = (box) => box.textContent;
  const check = () => text(button) !== "Остановить" &&
    resolve([...example.querySelectorAll(".output pre")].map(text).join(""));
  new MutationObserver(check).observe(button, {childList: true});
  check();
})"""


def run_example(example):
    """Presses the main button, waits for the end, and returns the printed text."""
    example.locator("[name=run]").click()
    return example.evaluate(_WAIT_FOR_RUN)


def get_output_text(example):
    return "".join(example.locator(".output pre").all_text_contents())


def get_plot_descriptions(example):
    return [image.get_attribute("alt") for image in example.locator(".output img").all()]


def download_bytes(page, selector):
    with page.expect_download() as download:
        page.click(selector)
    return download.value.path().read_bytes()


def swipe(element, delta_x, delta_y):
    """A touch drag from 3/4 of the element's width. Returns how far the page has scrolled."""
    page = element.page
    element.evaluate("e => e.scrollIntoView({block: 'center', behavior: 'instant'})")
    box, start_offset = element.bounding_box(), page.evaluate("scrollY")
    x, y = box["x"] + 0.75 * box["width"], box["y"] + box["height"] / 2
    session = page.context.new_cdp_session(page)
    for index in range(11):
        point = {"x": x + delta_x * index / 10, "y": y + delta_y * index / 10}
        kind = "touchMove" if index else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    page.wait_for_timeout(200)  # a pause before the touch ends prevents a fling
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    return page.evaluate("scrollY") - start_offset


def run_search(page, query):
    """The URLs of the results, best first."""
    page.locator(".md-search__input").focus()
    page.evaluate("document.querySelector('.md-search-result__list').replaceChildren()")
    page.locator(".md-search__input").fill(query)
    page.wait_for_selector(SEARCH_RESULTS)
    return page.locator(SEARCH_RESULTS).evaluate_all(
        "links => links.map(a => [+a.firstChild.dataset.mdScore, decodeURI(a.href)])"
        ".sort((a, b) => b[0] - a[0]).map(hit => hit[1])"
    )
