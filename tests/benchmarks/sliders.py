"""Dragging each slider."""

import numpy as np
from playwright.sync_api import expect

from tests.benchmarks.browsing import open_tab, serve_course
from tests.benchmarks.measure import print_row
from tests.browser.harness import LESSONS, wait_for_layout

# One move a frame, timed from the input event to the end of layout, and to the end of paint.
DRAG = """async (slider) => {
  const times = [];
  slider.focus({preventScroll: true});
  for (let move = 0; move < 60; move++) {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    slider.value = slider.max * Math.abs(move % 60 - 30) / 30;
    slider.dispatchEvent(new Event("input", {bubbles: true}));
    for (let turn = 0; turn < 10; turn++) await null;  // lets the page's promises run
    slider.offsetHeight;
    const laidOut = performance.now() - start;
    await scheduler.postTask(() => {}, {priority: "user-blocking"});
    times.push([laidOut, performance.now() - start]);
  }
  return times;
}"""


def measure_drag(name, slider):
    """The median of three drags: the throttle's own thread makes any one of them uneven."""
    slowest = [np.percentile(slider.evaluate(DRAG), 95, axis=0) for _ in range(3)]
    print_row(name, *(f"{time:.1f} ms" for time in np.median(slowest, axis=0)))


def measure_page_sliders(browser, url):
    with open_tab(browser, slow_cpu=True) as page:
        page.goto(url)
        wait_for_layout(page)
        for widget in page.locator("[data-widget]").all():
            widget.scroll_into_view_if_needed()
            expect(widget).to_have_attribute("data-state", "ready")
            for slider in widget.get_by_role("slider").all():
                measure_drag(
                    f"{widget.get_attribute('id')}, {slider.get_attribute('name')}", slider
                )


def measure_baseline_slider(browser):
    with open_tab(browser, slow_cpu=True) as page:
        page.set_content(
            '<input type=range max=1000 oninput="label.innerText = value"><b id=label>'
        )
        measure_drag("a slider and its label on an empty page", page.get_by_role("slider"))


with serve_course() as (browser, server, _):
    print_row("95% of slider updates at 4× CPU throttle", "laid out", "painted")
    measure_baseline_slider(browser)
    for lesson in ["index.html", *LESSONS]:
        measure_page_sliders(browser, f"{server.url}/course/{lesson}")
