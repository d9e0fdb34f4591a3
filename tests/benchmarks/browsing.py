"""The built course in Chromium, for the sections that need a browser."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.benchmarks.measure import create_temporary_directory
from tests.browser.harness import launch_chromium, serve_directory
from tests.projects import ROOT, run_module

TIME_RUN = """(example) => new Promise((resolve, reject) => {
  const start = performance.now(), status = example.querySelector(".status");
  new MutationObserver(() => {
    if (status.dataset.tone === "good") resolve((performance.now() - start) / 1000);
    if (status.dataset.tone === "bad") reject(example.textContent);
  }).observe(status, {attributes: true});
  example.querySelector("[name=run]").click();
})"""


@contextmanager
def serve_course():
    """A browser, a server, and the directory that it serves, with the course in `course/`."""
    with (
        create_temporary_directory() as directory,
        sync_playwright() as playwright,
        serve_directory(directory) as server,
    ):
        run_module(ROOT, "mkdocs", "build", "-d", directory / "course").check_returncode()
        yield launch_chromium(playwright), server, directory


@contextmanager
def open_tab(browser, width=390, *, slow_cpu=False, slow_network=False):
    with browser.new_context(viewport={"width": width, "height": 844}) as context:
        page = context.new_page()
        devtools = context.new_cdp_session(page)
        if slow_cpu:
            devtools.send("Emulation.setCPUThrottlingRate", {"rate": 4})
        if slow_network:
            link = {"latency": 150, "downloadThroughput": 1.6e6 / 8, "uploadThroughput": 7.5e5 / 8}
            devtools.send("Network.enable")
            devtools.send("Network.emulateNetworkConditions", {"offline": False, **link})
        yield page
