"""Every example of the lessons in the page, from the press of its button to the last output."""

from statistics import median

from tests.benchmarks.browsing import TIME_RUN, open_tab, serve_course
from tests.benchmarks.measure import print_row
from tests.browser.harness import LESSONS, open_all_details

LISTED_SECONDS = 5

durations = []
with serve_course() as (browser, server, _), open_tab(browser) as page:
    print_row(f"examples above {LISTED_SECONDS} s, with Python's startup", "time")
    for lesson in LESSONS:
        page.goto(f"{server.url}/course/{lesson}")
        open_all_details(page)
        for example in page.locator("[data-example]:not([data-checked])").all():
            durations.append(duration := example.evaluate(TIME_RUN, timeout=600_000))
            if duration > LISTED_SECONDS:
                print_row(example.get_attribute("data-example"), f"{duration:.1f} s")
print_row(f"the median of {len(durations)}", f"{median(durations):.1f} s")
