"""A course inside another site: the plugin's options, and what it leaves alone."""

import json
import logging
import shutil
from urllib.parse import unquote

import pytest
from bs4 import BeautifulSoup
from mkdocs.exceptions import Abort

from lessonlib.course import read_text
from lessonlib.site.plugin import material
from tests.projects import build_project, read_tree, write_files

pytestmark = pytest.mark.slow

HOST_PAGE = "# Host\n\n## Раздел\n\nIt costs $ 5 <!-- note -->.\n\n```python\nimport torch\n```\n"
LESSON = """# Урок {name}

## Шаг $x$

[К шагу](#шаг-x)

```pycon id="{name}"
>>> 1 + 1
2
```
"""
LAB = '# %% [markdown]\n# # Опыт\n\n# %% id="answer"\nprint(6 * 7)\n'


@pytest.fixture
def build_host(tmp_path):
    def build(pages, *courses, **settings):
        write_files(tmp_path / "docs", pages)
        plugins = ["search", *({"lessonlib": options} for options in courses)]
        settings = {"site_name": "Host", "theme": {"name": "material"}, "strict": True} | settings
        settings |= {"plugins": plugins, "validation": {"anchors": "warn"}}
        write_files(tmp_path, {"mkdocs.yml": json.dumps(settings)})
        build_project(tmp_path / "mkdocs.yml")
        return read_tree(tmp_path / "site")

    return build


@pytest.fixture
def get_build_error(build_host, caplog):
    def get_error(*arguments, **settings):
        with caplog.at_level(logging.ERROR), pytest.raises(Abort):
            build_host(*arguments, **settings)
        return caplog.text

    return get_error


@pytest.mark.parametrize(
    ("root", "use_directory_urls"), [("блок 7/курс", True), ("course", False), ("", True)]
)
def test_the_hosts_files_are_those_of_a_build_without_the_plugin(
    build_host, tmp_path, root, use_directory_urls
):
    prefix = f"{root}/" * bool(root)
    pages = {"index.md": HOST_PAGE, "own/page.md": HOST_PAGE}
    pages |= {f"{prefix}lessons/010-a.md": LESSON.format(name="a"), f"{prefix}labs/lab.py": LAB}
    settings = {
        "use_directory_urls": use_directory_urls,
        "nav": ["index.md", "own/page.md"],
        "markdown_extensions": [{"markdown.extensions.toc": {"permalink": "#"}}],
    }
    expected = build_host(pages, **settings, strict=False)
    actual = build_host(pages, {"root": root}, **settings)

    changed = {name for name in expected if actual.get(name) != expected[name]}
    assert {n for n in changed if "search" not in n and "sitemap" not in n} == {
        f"{prefix}labs/lab.py",
        f"{prefix}lessons/010-a{'/index' * use_directory_urls}.html",
    }
    assert all(n.startswith((prefix, "search/")) for n in actual.keys() - expected.keys())

    lab_file = tmp_path / f"site/{prefix}labs/lab{'/index' * use_directory_urls}.html"
    lab = BeautifulSoup(read_text(lab_file), "html.parser")
    assert lab.select_one("#answer .output").text == "42\n"
    for url in (lab.select_one("a.download")["href"], lab.select("script[src]")[-1]["src"]):
        assert (lab_file.parent / unquote(url.partition("?")[0])).is_file()


def test_a_course_reads_no_page_of_the_host_or_of_a_nested_course(build_host):
    pages = {
        "index.md": "# Курс\n\n::: work\n",
        "host.md": "# Host\n\nAn unclosed `comment`: <!--\n",
        "nested/page.md": LESSON.format(name="nested"),
    }
    site = build_host(pages, {}, {"root": "nested", "id": "nested"})
    assert b"nested" not in site["assets/record-titles.js"]
    assert b'"storagePrefix": "lessonlib:"' in site["index.html"]
    assert b'"storagePrefix": "lessonlib/nested:"' in site["nested/page/index.html"]
    assert b'"workFileStem": "nested-work"' in site["nested/page/index.html"]


def test_lessons_with_one_number_are_all_listed_and_get_their_own_notebooks(build_host):
    names = ["040-a", "040-b", "block-3/040-a"]
    pages = {f"lessons/{name}.md": LESSON.format(name=index) for index, name in enumerate(names)}
    pages["index.md"] = "# Курс\n\n::: progress block-3/040\n\n::: progress\n"
    site = build_host(pages, {})
    lists = BeautifulSoup(site["index.html"], "html.parser").select(".lessons")
    assert [[link["href"] for link in items.select("a")] for items in lists] == [
        ["lessons/block-3/040-a/"],
        ["lessons/040-a/", "lessons/040-b/"],
    ]
    assert len([name for name in site if name.startswith("notebooks/")]) == 3


@pytest.mark.parametrize(
    ("courses", "settings", "message"),
    [
        ([{}], {}, "set the plugin's `root: a`"),
        ([{"root": "missing"}], {}, "`root` must be a directory inside"),
        ([{"root": ".."}], {}, "`root` must be a directory inside"),
        ([{"root": "a", "package": "missing"}], {}, "no package named 'missing'"),
        ([{"root": "a", "id": "a:draft"}], {}, "`id` may hold only"),
        ([{"root": "a"}, {"root": "."}], {}, "set `id` for one of them"),
        ([{"root": "a"}, {"root": "a/", "id": "b"}], {}, "different `root`s"),
        ([{"root": "a"}], {"theme": {"name": "mkdocs"}}, "set `theme: name: material`"),
    ],
)
def test_a_wrong_setting_is_named(get_build_error, courses, settings, message):
    assert message in get_build_error({"a/lessons/010-a.md": "# А\n"}, *courses, **settings)


def test_two_pages_cannot_store_different_examples_under_one_id(get_build_error):
    lesson = LESSON.format(name="a")
    pages = {"lessons/010-a.md": lesson, "lessons/020-b.md": lesson.replace("1 + 1", "3 - 1")}
    assert "020-b.md, line 7: two examples have the id 'a'" in get_build_error(pages, {})


def test_a_term_without_a_glossary_is_named(get_build_error):
    error = get_build_error({"lessons/010-a.md": "# А\n\n$\\htmlData{k=x}{x}$\n"}, {})
    assert "line 3: unknown glossary key 'x'; glossary.md has: none" in error


@pytest.mark.parametrize("glob", material.REQUIRED_THEME_FILES)
def test_a_changed_theme_stops_the_build(get_build_error, tmp_path, monkeypatch, glob):
    theme = tmp_path / "theme"
    shutil.copytree(material.THEME_DIRECTORY, theme, ignore=shutil.ignore_patterns(".icons"))
    monkeypatch.setattr(material, "THEME_DIRECTORY", theme)
    [path] = theme.glob(glob)
    if material.REQUIRED_THEME_FILES[glob]:
        path.write_text("rewritten")
    else:
        path.unlink()
    assert f"is not supported ({glob}" in get_build_error({"index.md": "# А\n"}, {})
