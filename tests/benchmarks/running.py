"""Running code in the page: the download, later runs, a redeploy, and a training step."""

import json
import shutil
from pathlib import Path

from tests.benchmarks.browsing import TIME_RUN, open_tab, serve_course
from tests.benchmarks.measure import measure_interleaved, print_row
from tests.browser.harness import FIRST_LESSON, get_output_text, type_code

BITS_PER_SECOND = 10e6
READING_TIME_MS = 3000  # before pressing the button
EXAMPLE = "[data-example='010-variance']"


def time_run(page, delay_ms=0):
    page.wait_for_timeout(delay_ms)
    return page.locator(EXAMPLE).evaluate(TIME_RUN, timeout=600_000)


def time_next_page(page, delay_ms, path=FIRST_LESSON):
    page.goto("about:blank")
    page.goto(f"{site_url}/{path}")
    return time_run(page, delay_ms)


def report_download(name, page, path):
    """The time and the bytes from opening `path` to the end of its first run."""
    server.responses.clear()
    server.bytes_per_second = BITS_PER_SECOND / 8
    duration = time_next_page(page, 0, path)
    server.bytes_per_second = None
    megabytes = sum(size for _, size in server.responses) / 1e6
    print_row(f"{name}, 10 Mbit/s", f"{duration:.2f} s", f"{megabytes:.2f} MB")


def simulate_deploy(page, site_directory):
    """Gives the library new hashes, empties the HTTP cache, and returns the new page's path."""
    runtime_directory = site_directory / "assets/python"
    manifest = json.loads((runtime_directory / "manifest.json").read_text())
    library = runtime_directory / manifest["lessonlib.zip"]["path"]
    shutil.copytree(library.parent, runtime_directory / "redeployed")
    html = (site_directory / FIRST_LESSON).read_text()
    for name in ("lessonlib.zip", "site-packages.tar"):
        html = html.replace(manifest[name]["path"], f"redeployed/{name}")
    (site_directory / "lessons/redeployed.html").write_text(html)
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    return "lessons/redeployed.html"


def report_in_page_ratios(page):
    example = page.locator(EXAMPLE)
    type_code(example, (Path(__file__).parent / "jobs/in_page.py").read_text())
    time_run(page)
    print_row("in the page", "course", "baseline", "speed")
    for name, (ours, baseline) in json.loads(get_output_text(example)).items():
        print_row(
            name, f"{ours * 1e3:.1f} ms", f"{baseline * 1e3:.1f} ms", f"{baseline / ours:.2f}×"
        )


with serve_course() as (browser, server, directory), open_tab(browser) as page:
    site_url = f"{server.url}/course"
    report_download("the first run, with the page", page, FIRST_LESSON)
    trials = {
        "the next run, at once": lambda: time_run(page),
        "the next run, after reading": lambda: time_run(page, READING_TIME_MS),
        "on the next page, at once": lambda: time_next_page(page, 0),
        "on the next page, after reading": lambda: time_next_page(page, READING_TIME_MS),
    }
    for name, duration in zip(trials, measure_interleaved(trials.values(), 3), strict=True):
        print_row(name, f"{duration:.2f} s")
    report_download("after a deploy", page, simulate_deploy(page, directory / "course"))
    report_in_page_ratios(page)
