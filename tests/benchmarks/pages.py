"""Opening a page on a slow phone: time until the formulas show, bytes, and layout shift."""

from functools import partial

from tests.benchmarks import stock
from tests.benchmarks.browsing import open_tab, serve_course
from tests.benchmarks.measure import measure_interleaved, print_row
from tests.browser.harness import FIRST_LESSON, LESSONS

# `visible` is the first painted frame whose screen is full of text, with its formulas typeset and
# no font loading. `whole` waits until every formula of the page is laid out.
INSTRUMENTATION = """
self.shift = 0;
new PerformanceObserver((list) => list.getEntries().forEach((entry) => shift += entry.value))
  .observe({type: "layout-shift", buffered: true});
const paintedWhen = (ready) => new Promise((resolve) => {
  const check = () => requestAnimationFrame(() => {
    if (!ready() || document.fonts.status !== "loaded") check();
    else scheduler.postTask(() => resolve(performance.now() / 1000), {priority: "user-blocking"});
  });
  check();
});
const RAW = ".arithmatex:not(:has(.katex))";
const box = (selector) => document.querySelector(selector)?.getBoundingClientRect();
self.visible = paintedWhen(() =>
  box("article")?.bottom > innerHeight && !(box(RAW)?.top < innerHeight));
self.whole = paintedWhen(() =>
  box(".md-footer") && !document.querySelector(`${RAW}, .at-top`));
"""
METRICS = {"visible": "first screen", "whole": "every formula laid out"}


def measure_load_time(browser, url, width, metric):
    with open_tab(browser, width, slow_cpu=True, slow_network=True) as page:
        page.add_init_script(INSTRUMENTATION)
        page.goto(url, wait_until="commit")
        return page.evaluate(metric)


def measure_transfer_and_shift(browser, server, path, width):
    with open_tab(browser, width, slow_cpu=True, slow_network=True) as page:
        server.responses.clear()
        page.add_init_script(INSTRUMENTATION)
        page.goto(f"{server.url}/{path}", wait_until="networkidle")
        return sum(size for _, size in server.responses) / 1000, page.evaluate("shift")


with serve_course() as (browser, server, directory):
    stock.build_all(directory)
    baselines = [f"{name}/index.html" for name in stock.BASELINES]
    print_row("lesson 010", "course", *stock.BASELINES)
    urls = [f"{server.url}/{path}" for path in [f"course/{FIRST_LESSON}", *baselines]]
    for width, metric in [(390, "visible"), (1280, "visible"), (390, "whole")]:
        trials = [partial(measure_load_time, browser, url, width, metric) for url in urls]
        course_time, *baseline_times = measure_interleaved(trials)
        ratios = (f"{time:.2f} s {time / course_time:.2f}×" for time in baseline_times)
        print_row(f"{width} px, {METRICS[metric]}", f"{course_time:.2f} s", *ratios)

    print_row("before scrolling", "kB, 390 px", "shift", "kB, 1280 px", "shift")
    for path in [*baselines, *(f"course/{page}" for page in ["index.html", *LESSONS])]:
        results = [
            measure_transfer_and_shift(browser, server, path, width) for width in (390, 1280)
        ]
        print_row(
            path, *(cell for size, shift in results for cell in (f"{size:.0f}", f"{shift:.4f}"))
        )
