"""Both uses of the engine, from a wheel outside the checkout: a new course, and a section."""

import json
import shutil
import subprocess
import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser.harness import run_example, serve_directory, type_code
from tests.projects import read_tree, replace_in_file, write_files

HOST_CONFIG = """\
site_name: Host
site_url: {url}
strict: true
use_directory_urls: {use_directory_urls}
theme:
  name: material
  font: false
  features: [navigation.instant]
plugins:
  - search
  - lessonlib:
      root: block-7/diffusion
  - lessonlib:
      root: block-1
      package: physics
"""
HOST_PAGE = """\
# Host

[Lesson](block-7/diffusion/lessons/010-forward-process.md)

```python
import torch
```
"""
SOLUTION = "from math import log2\ncompute_time = lambda f, T: -T * log2(f)\n"


@pytest.fixture(scope="module")
def run(site_environment):
    """Runs one of the environment's commands."""

    def run_command(cwd, name, *arguments, exit_code=0):
        command = [site_environment.command.with_name(name), *arguments]
        process = subprocess.run(
            command, cwd=cwd, env=site_environment.env, capture_output=True, encoding="utf-8"
        )
        assert process.returncode == exit_code, process.stdout + process.stderr
        return process.stdout + process.stderr

    return run_command


@pytest.fixture(scope="module")
def project(run, tmp_path_factory):
    directory = tmp_path_factory.mktemp("мои курсы")
    run(directory, "lessonlib", "new", "physics")
    run(directory / "physics", "mkdocs", "build", "--strict")
    return directory / "physics"


@pytest.fixture(scope="module", params=["/", ".html"], ids=["directory-urls", "file-urls"])
def suffix(request):
    """The end of a page's URL on the host site."""
    return request.param


@pytest.fixture(scope="module")
def host_url(run, project, site, site_environment, suffix, tmp_path_factory):
    """A site with the bundled course and the new one as sections. `site` has filled the cache."""
    host = tmp_path_factory.mktemp("host")
    [bundled_docs] = site_environment.venv.glob("[Ll]ib/**/lessonlib/bundled/docs")
    shutil.copytree(bundled_docs, host / "docs/block-7/diffusion")
    shutil.copytree(project / "docs", host / "docs/block-1")
    shutil.copytree(project / "physics", host / "physics")
    # The same id as in the bundled course, to show that the two store their work apart.
    replace_in_file(host / "docs/block-1/lessons/010-half-life.md", "010-fraction", "010-variance")
    with serve_directory(host / "site") as server:
        config = HOST_CONFIG.format(url=server.url, use_directory_urls=suffix == "/")
        write_files(host, {"mkdocs.yml": config, "docs/index.md": HOST_PAGE})
        run(host, "mkdocs", "build", "--strict")
        yield server.url


@pytest.fixture
def page(browser):
    """A script error or a failed request fails the test."""
    errors = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("response", lambda response: response.status < 400 or errors.append(response.url))
        yield page
    assert errors == []


def test_a_new_course_works_in_the_page(project, page):
    with serve_directory(project / "site") as server:
        page.goto(f"{server.url}/lessons/010-half-life/")
        expect(page.locator(".formula .katex")).to_be_visible()
        expect(page.locator(".source")).to_contain_text("physics/decay.py")
        page.get_by_role("slider").press("Home")
        expect(page.locator(".widget")).to_contain_text("0.0156")

        example = page.locator("[data-example='010-fraction']")
        type_code(example, "from physics.decay import *\nprint(compute_fraction(8, 4))")
        assert run_example(example) == "0.25\n"
        solution = page.locator("[data-example='010-time']")
        type_code(solution, SOLUTION)
        run_example(solution)
        expect(solution.locator(".status")).to_contain_text("Верно")


def test_a_new_course_is_tested_by_plain_pytest(run, project, tmp_path):
    copy = shutil.copytree(project, tmp_path / "copy", ignore=shutil.ignore_patterns("site"))
    assert " passed" in run(copy, "pytest")
    replace_in_file(copy / "docs/lessons/010-half-life.md", "$0.354$", "$0.355$")
    replace_in_file(
        copy / "physics/lessons/lesson010/exercises.py", "(0.5, 4), (0.25, 3), (0.1, 7)", "(0.5, 1)"
    )
    report = run(copy, "pytest", exit_code=1)
    assert "the text says 0.355" in report
    assert "010-time-check_mutants" in report
    assert "2 failed" in report


def test_start_and_check_use_the_course_of_the_current_directory(run, project):
    run(project, "lessonlib", "start", "work")
    work = project / "work"
    assert [path.name for path in work.glob("exercises/*")] == ["010-time.py"]
    run(work, "lessonlib", "check", "exercises/010-time.py", exit_code=1)
    (work / "exercises/010-time.py").write_text(SOLUTION)
    run(work, "lessonlib", "check", "exercises/010-time.py")

    [notebook] = work.glob("notebooks/*.ipynb")
    cells = json.loads(notebook.read_bytes())["cells"]
    code = "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "code")
    assert "0.354" in run(notebook.parent, "python", "-c", code)


def test_a_downloaded_notebook_needs_only_the_wheels_that_it_installs(run, project, tmp_path):
    install, *cells = json.loads(read_tree(project / "site")["notebooks/010-half-life.ipynb"])[
        "cells"
    ]
    for wheel in (project / "site/assets").glob("*.whl"):
        assert f"assets/{wheel.name}" in install["source"]
        zipfile.ZipFile(wheel).extractall(tmp_path)
    code = "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "code")
    output = run(tmp_path, "python", "-c", f"{code}\nimport lessonlib; print(lessonlib.__file__)")
    assert "0.354" in output
    assert str(tmp_path) in output


def test_a_section_works_after_instant_navigation_from_the_host(host_url, suffix, page):
    page.goto(f"{host_url}/", wait_until="networkidle")
    expect(page.locator("[data-example]")).to_have_count(0)
    page.locator(".md-search__input").fill("расписаниями")
    page.keyboard.press("End")  # on the host's page Material reads the query on a key press
    results = page.locator(f".md-search-result a[href*='/020-schedules{suffix}']")
    expect(results.first).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Lesson", exact=True).click()
    page.wait_for_selector("html.scripted")
    page.wait_for_load_state()
    page.locator("#widget-forward").get_by_role("slider").press("Home")
    expect(page.locator("#widget-forward .verdict")).to_contain_text("Шума ещё нет")
    figure = page.locator(".plot img").first
    assert page.request.get(figure.evaluate("image => image.src")).ok

    page.goto(f"{host_url}/block-7/diffusion/labs/own-schedule{suffix}")
    cell = page.locator("[data-cell]").first
    run_example(cell)
    expect(cell.locator(".status")).to_contain_text("Готово")
    with page.expect_download() as download:
        page.locator("a.download").click()
    assert f"{host_url}/block-7/diffusion/assets/lessonlib-" in download.value.path().read_text()


def test_two_courses_store_their_work_apart_and_old_records_open(host_url, suffix, page):
    page.goto(f"{host_url}/")
    record = json.dumps({"version": 1, "text": "print('stored')"})
    page.evaluate("record => localStorage['lessonlib:draft:010-variance'] = record", record)
    example = page.locator("[data-example='010-variance']")

    page.goto(f"{host_url}/block-1/lessons/010-half-life{suffix}")
    expect(example).to_contain_text("compute_fraction")
    type_code(example, "print('other')")
    page.wait_for_function("localStorage['lessonlib/physics:draft:010-variance']")

    page.goto(f"{host_url}/block-7/diffusion/lessons/010-forward-process{suffix}")
    expect(example).to_contain_text("print('stored')")
