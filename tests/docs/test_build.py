"""An author's markup is rendered correctly, or rejected with its page and line number."""

import base64
import json
import shutil
import textwrap
from dataclasses import replace

import pytest
from pymdownx.superfences import fence_div_format

from lessonlib.course import read_text
from lessonlib.course.cells import Cell
from lessonlib.course.lesson_assets import LessonAssets
from lessonlib.course.notebooks import build_notebook_cells, serialize_notebook
from lessonlib.site import toolchain
from tests.course import COURSE
from tests.projects import load_course_settings, write_docs

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC"
)
PNG_DATA_URL = f"data:image/png;base64,{base64.b64encode(PNG).decode()}"
# Valid uses of the same characters come first, so that an error must be located among them.
PREAMBLE = "# Проба\n\nЗдесь $x_t$ и $\\frac{1}{2}$.\n\n$$a=b$$\n\n"
PLOTTING = '```python id="draw"\nfrom lessonlib import curve\ncurve([1, 4])\n```\n'
FIRST_LINE_NUMBER = PREAMBLE.count("\n") + 1


def add_extensions(*added):
    return {"markdown_extensions": [*load_course_settings()["markdown_extensions"], *added]}


def enable_snippets(directory, *added):
    return add_extensions({"pymdownx.snippets": {"base_path": directory}}, *added)


@pytest.mark.parametrize(
    ("text", "message", "line_offset"),
    [
        (r"$\frac{1}{$", "broken formula", 0),
        (r"$\nosuchcommand$", "broken formula", 0),
        (r"$\href{a}{b}$", "not allowed", 0),
        (r"$\htmlData{k=nope}{x}$", "unknown glossary key 'nope'", 0),
        ("Поэтому\n$$\nc=d\n$$\nи всё.", "raw", 1),
        ("$$c=d$$.", "raw", 0),
        ("Пусть $ x_t $ дано.", "raw", 0),
        ("Первая строка,\nа тут $2x + 1 без конца.", "raw", 1),
        (r"Шаг \beta мал.", "raw", 0),
        (r"![график $\beta$](https://example.com/a.png)", "raw", 0),
        ("<div>формула $y$ в HTML</div>", "raw", 0),
        ("| а | б |\n|---|---|\n| 1 | 2 |\n| $q(x|y)$ | пропадёт |", "more cells", 3),
        ("!!! note\n\n    а | б\n    --- | ---\n    1 | 2 | 3", "more cells", 4),
        ("<!-- TODO\n\nАбзац $1$<!-- = 1 -->", "not closed", 0),
        ("а | б\n|---|---| \n| 1 | 2 | 3 |", "more cells", 2),
        ("| $q(x|y)$ | б |\n|:--|--:|\n| 1 | 2 |", "a table needs", 1),
        ("Текст перед:\n| а | б |\n|---|---|", "a table needs", 2),
        ("```python\nx = 1", "a fence must", 0),
        (":::figure decay", "a directive is", 0),
        ("??? note «Вывод»\n\n    Текст.", "an admonition begins", 0),
        ("/// note | Врезка\nТекст.\n///", "pymdownx.blocks", 0),
        ("Сказано[^нет].", "not defined", 0),
        ("```python linenums\nx = 1\n```", "linenums=", 0),
        (r"Тут $\frac{1}{2}$ и $ x$.", "raw", 0),
        ("| а | б |\n|---|---|\n| \\frac{1}{2} | 1 |", "raw", 2),
        ("$x_{шум}$", r"\text{", 0),
        ("Абзац.\n<!-- TODO", "not closed", 1),
        ("::: figure nope", "unknown figure 'nope'", 0),
        ("::: widget nope", "unknown widget 'nope'", 0),
        ("::: exercise nope", "unknown exercise 'nope'", 0),
        ("::: source forward.nope", "unknown source 'nope'", 0),
        ("::: nope", "unknown directive", 0),
        ('```python id="a"\n1\n```\n\n```python id="a"\n2\n```', "two examples", 4),
    ],
)
def test_an_error_stops_the_build_and_names_its_line(get_build_error, text, message, line_offset):
    error = get_build_error(f"{PREAMBLE}{text}\n")
    assert f"lessons/990-trial.md, line {FIRST_LINE_NUMBER + line_offset}:" in error
    assert message in error


@pytest.mark.parametrize("target", ["nope.md", "../glossary.md#nope"])
def test_a_dead_link_stops_the_build(get_build_error, target):
    assert "nope" in get_build_error(f"# Проба\n\n[ссылка]({target})\n")


def test_display_maths_reaches_katex_as_written(build_page):
    formulas = [
        r"\begin{aligned}a&=b\\c&=d\end{aligned}",
        r"\begin{pmatrix}1&2\\3&4\end{pmatrix}",
        r"f=\begin{cases}0&t<1\\1&t>1\end{cases}",
        r"t>1",
        r"a=b\\c=d",
        r"x_t=a+b \tag{1}",
    ]
    page = build_page("# Проба\n\n" + "\n\n".join(f"$${tex}$$" for tex in formulas) + "\n\n$a<b$")
    assert [tex.text for tex in page.select("annotation")] == [*formulas, "a<b"]
    assert "amp" not in page.article.text
    assert len(page.select(".formula")[0].select("mtr")) == 2
    assert page.select(".formula")[4].select(".katex-newline")


def test_equations_are_numbered_through_the_page(build_page):
    section = "## Раздел\n\n$$\\begin{equation}a=b\\end{equation}$$\n\n"
    page = build_page(f"# Проба\n\n{section * 3}\\begin{{align}}a&=b\\\\c&=d\\end{{align}}\n")
    numbers = "".join(tag.text for tag in page.select(".katex-tag")).replace("\u200b", "")
    assert numbers == "(1)(2)(3)(4)(5)"


@pytest.mark.parametrize("text", ["$5-$10", r"\$5", "от $5 до $10.50, а $x$ нет", "5$ и 10$"])
def test_prices_stay_text(build_page, text):
    page = build_page(f"# Проба\n\n{text}\n")
    for formula in page.select(".katex"):
        formula.replace_with(f"${formula.annotation.text}$")
    assert page.article.p.text == text.replace("\\", "")
    assert len(page.select(".inline-formula")) == text.count("$x$")


def test_a_formula_in_a_heading_is_plain_in_the_tab_and_the_contents(build_page):
    page = build_page("# Про $\\beta_t$\n\n## Шаг $\\bar\\alpha_t$\n")
    assert page.title.text == "Про βₜ - Диффузия"
    assert page.select_one(".md-nav--secondary a").text.strip() == "Шаг ᾱₜ"
    assert page.select("h1 .katex")


def test_footnotes_and_images_work_in_the_page_and_the_notebook(build_page, tmp_path):
    (tmp_path / "docs/lessons").mkdir(parents=True)
    (tmp_path / "docs/lessons/pic.png").write_bytes(PNG)
    page = build_page(
        "# Проба\n\nТекст[^a] и `[^a]`.\n\n![красный](pic.png)\n\n[^a]: Сноска $x$.\n"
    )
    assert page.select_one(".footnote-ref").text == "1"
    assert page.select(".footnote .katex")
    assert page.select_one("img[alt=красный]")["src"] == "pic.png"
    text = json.loads(read_text(tmp_path / "site/notebooks/990-trial.ipynb"))["cells"][-1]["source"]
    assert "Текст<sup>1</sup> и `[^a]`." in text
    assert "<sup>1</sup> Сноска $x$." in text
    assert f"![красный]({PNG_DATA_URL})" in text


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        (r"$\left[1-b\right](x-m)$ и $\mathbb{E}[x](t)$", None),
        ("$$\n\\frac {a=1}{b}\n$$", None),
        (r"\(a\) и $\htmlData{k=abar}{x}$ за \$5", r"$a$ и ${x}$ за \\$5"),
        ("Так[^b]: и так[^a].\n\n[^a]: А.\n[^b]: Б.", "Так<sup>2</sup>: и так<sup>1</sup>."),
        ("````\n```\n````", None),
        ('- пункт\n\n    ```sh title="a"\n    ls\n    ```', "    ```sh\n    ls\n    ```"),
        (
            '[урок $x$](990-trial.md "титул"), [словарь](../glossary.md)',
            "[урок $x$](990-trial.ipynb), словарь",
        ),
        ('![а [1]](<my pic.png>){ width="30" } дальше', f"![а [1]]({PNG_DATA_URL}) дальше"),
        ('!!! note "Врезка" \n\n\tТекст.', "**Врезка**\n\nТекст."),
        ("!!! tip\n\n    Текст.", "**Совет**\n\nТекст."),
        ("/// tip | Врезка\n    attrs: {id: a}\n\nТекст.\n///", "**Врезка**\n\nТекст.\n\n---"),
        (
            "//// details | Вывод\n/// tab | Раз\nТекст.\n///\n////",
            "<summary>Вывод</summary>\n\n---\n\n**Раз**\n\nТекст.",
        ),
        ("Рисунок.\n/// caption\nПодпись.\n///", "Рисунок.\n\nПодпись."),
        ("```\n/// note\nкак есть\n///\n```", None),
        ('До.\n\n!!! note ""\n\n    Текст.', "До.\n\n\nТекст."),
        ("/// admonition\n    type: warning\n\nТекст.\n///", "**Внимание**\n\nТекст."),
        ("А ![](<my pic.png#only-dark>)![](<my pic.png#only-light>).", f"А ![]({PNG_DATA_URL})."),
        ('--8<-- "part.md"', "вставка из другого файла"),
    ],
)
def test_a_notebook_says_what_the_page_does(tmp_path, markdown, expected):
    write_docs(tmp_path, {"lessons/990-trial.md": markdown + "\n", "lessons/my pic.png": PNG})
    [cell] = build_notebook_cells(
        tmp_path / "lessons/990-trial.md", LessonAssets(replace(COURSE, pages_directory=tmp_path))
    )
    assert (expected or markdown) in cell.text


def test_an_untitled_admonition_gets_a_russian_title(build_page):
    admonitions = ["!!! warning", "??? tip", "???+ success spoiler", "!!! own", '!!! score "Score"']
    page = build_page(
        "# Проба\n\n" + "".join(f"{admonition}\n\n    Текст.\n\n" for admonition in admonitions)
    )
    titles = [title.text for title in page.select("article :is(.admonition-title, summary)")]
    assert titles == ["Внимание", "Совет", "Итог", "Примечание", "Score"]


@pytest.mark.parametrize(
    "admonition", ['??? question "Почему?"', "??? tip spoiler", "!!! tip spoiler"]
)
def test_nothing_nested_in_an_answer_reaches_search(build_page, tmp_path, admonition):
    blocks = ['=== "А"', '=== "Б"', "!!! note\n\n    !!! tip\n", "??? note", "??? tip spoiler"]
    body = "".join(f"{block}\n\n        секрет\n\nсекрет\n\n" for block in blocks)
    body += "- секрет\n    - секрет\n\n    секрет\n\nсекрет List<int> секрет\n"
    page = build_page(
        f"# Проба\n\n{admonition}\n\n{textwrap.indent(body, '    ')}\nЖирафы видны.\n"
    )
    index = read_text(tmp_path / "site/search/sections.js")
    assert "секрет" not in index
    assert "Жирафы видны." in index
    assert page.article.text.count("секрет") == body.count("секрет")
    assert page.select_one("article > details > summary:first-child, article > div > p:first-child")


def test_snippets_and_blocks_work_in_the_page_and_the_notebook(build_page, tmp_path):
    (tmp_path / "part.md").write_text("/// tip\nОбщий $x$.\n///\n\n*[ДП]: диффузия\n", "utf-8")
    added = enable_snippets(tmp_path, "abbr", "pymdownx.blocks.admonition", "pymdownx.critic")
    page = build_page('# Проба\n\nНе {--так--}.\n\n--8<-- "part.md"\n', **added)
    assert page.select_one(".tip#совет .katex")
    cells = json.loads(read_text(tmp_path / "site/notebooks/990-trial.ipynb"))["cells"]
    assert cells[-1]["source"].endswith("Не {--так--}.\n\n---\n\n**Совет**\n\nОбщий $x$.\n\n---")


@pytest.mark.parametrize("markup", ["Пусть $ y $ дано.", "::: widget nope"])
def test_an_error_in_a_snippet_names_the_line_that_includes_it(get_build_error, tmp_path, markup):
    (tmp_path / "part.md").write_text(f"Сначала верно.\n\n{markup}\n", "utf-8")
    error = get_build_error(f'{PREAMBLE}--8<-- "part.md"\n\nКонец.\n', **enable_snippets(tmp_path))
    assert f"990-trial.md, line {FIRST_LINE_NUMBER}:" in error


def test_tex_may_stand_in_highlighted_code_and_in_a_custom_fence(build_page):
    own = {"name": "own", "class": "own", "format": fence_div_format}
    added = add_extensions(
        "pymdownx.inlinehilite", {"pymdownx.superfences": {"custom_fences": [own]}}
    )
    page = build_page("# Проба\n\n`$x$` и `#!latex \\alpha`\n\n```own\n$a < b$\n```\n", **added)
    assert [code.text for code in page.select("article :is(code, .own)")] == [
        "$x$",
        r"\alpha",
        "$a < b$",
    ]


def test_a_title_that_is_one_formula_stays_a_title(build_page):
    assert build_page('# Проба\n\n!!! note "$x$"\n\n    Текст.\n').select(
        ".admonition-title .katex"
    )


def test_a_blog_post_is_cut_at_its_separator(build_page, tmp_path):
    post = "---\ndate: 2026-01-02\n---\n\n# Пост\n\nНачало $x$.\n\n"
    post += f"{PLOTTING}\n<!-- more -->\n\nОстальное.\n"
    write_docs(tmp_path / "docs", {"blog/posts/first.md": post})
    index = build_page(
        "# Блог\n", "blog/index.md", plugins=[*load_course_settings()["plugins"], "blog"]
    )
    assert index.select(".md-post .katex")
    assert (tmp_path / "site/blog" / index.select_one(".output img")["src"]).is_file()
    assert "Остальное" not in index.text


def test_an_example_from_a_snippet_is_published_with_its_plot(build_page, tmp_path):
    (tmp_path / "part.md").write_text(PLOTTING, "utf-8")
    assert build_page('# Проба\n\n--8<-- "part.md"\n', **enable_snippets(tmp_path)).select(
        ".plot img"
    )


def test_search_leads_into_each_closed_tab_that_has_text(build_page, tmp_path):
    tabs = {'=== "Код"': "```\n    cumprod\n    ```", '===+ "Открыта"': "да", '=== "Пуста"': "<hr>"}
    page = build_page("# Проба\n\n" + "".join(f"{tab}\n\n    {tabs[tab]}\n\n" for tab in tabs))
    assert [tab.get("id") for tab in page.select(".tabbed-block")] == ["код", None, None]
    assert '#код","title":"Код","text":"<pre><code>cumprod' in read_text(
        tmp_path / "site/search/sections.js"
    )


def test_a_lessons_introduction_is_the_first_section_that_search_has(build_page, tmp_path):
    assert build_page("# Проба\n\nВведение.\n").select("a.download + h1")
    entry = '{"location":"lessons/990-trial.html","title":"Проба","text":"<p>Введение.</p>"}'
    assert entry in read_text(tmp_path / "site/search/sections.js")


def test_a_comment_on_its_own_line_splits_nothing(build_page):
    table = "| а | б |\n|---|---|\n<!-- | 3 | 4 | -->\n| 5 | 6 |"
    page = build_page(f"# Проба\n\nА\n<!-- б -->\nв.\n\n{table}\n\n<!--\n```python\n1\n```\n-->\n")
    assert [paragraph.text for paragraph in page.select("article p")] == ["А\nв."]
    assert [cell.text for cell in page.select("td")] == ["5", "6"]


def test_a_macro_and_a_colour_reach_the_whole_formula(build_page):
    page = build_page("# Проба\n\n$\\gdef\\ab{z}\\ab$\n\n$$\\color{red} \\ab \\qquad c$$\n")
    assert page.select_one(".formula [mathcolor=red]").text.replace("\u2003", "") == "zc"


def test_a_plain_notebook_is_mkdocs_jupyters_own_page_with_formulas(build_page, tmp_path):
    aligned = r"\begin{align}a&=b\\c&=d\end{align}"
    text = f"# Блокнот\n\n$a<b$\n\n{aligned}"
    page = build_page(
        serialize_notebook([Cell("markdown", text), Cell("code", "print('$x$')")]), "plain.ipynb"
    )
    assert [tex.text for tex in page.select(".jp-RenderedMarkdown annotation")] == ["a<b", aligned]
    assert "(1)" in page.select_one(".katex-tag").text
    assert "begin{" not in read_text(tmp_path / "site/search/sections.js")
    assert page.select_one(".jp-OutputArea-output").text.strip() == "$x$"


def test_a_summary_of_two_lines_reaches_the_home_page(build_page, tmp_path):
    build_page("# Проба\n\n<!-- summary: Первая строка\nи вторая. -->\n")
    assert "Первая строка и вторая." in build_page("# Курс\n\n::: progress\n", "index.md").text


@pytest.mark.parametrize(
    "head", ['python hl_lines="2" linenums="7"', '{.python hl_lines="2" linenums="7"}']
)
def test_an_example_keeps_its_highlighted_lines_and_numbers(build_page, head):
    example = build_page(f"# Проба\n\n```{head}\na = 1\nb = 2\n```\n").select_one("[data-example]")
    assert example.select_one(".hll").text == "b = 2\n"
    assert [line["data-linenos"] for line in example.select(".linenos")] == ["7", "8"]


def test_an_example_that_draws_is_published_with_its_plot(build_page, tmp_path):
    code = "from lessonlib import curve\ncurve([1, 4], title='Рост')\nprint('1\\r2')"
    output = build_page(f"# Проба\n\n```python\n{code}\n```\n").select_one(".output")
    assert output.pre.text == "2\n"
    image = output.img
    assert "Рост" in read_text(tmp_path / "site/lessons" / image["src"])


def test_crlf_and_bom_build_the_same(build_page, tmp_path):
    def build_outputs(source):
        return str(build_page(source)), (tmp_path / "site/notebooks/990-trial.ipynb").read_bytes()

    text = f"{PREAMBLE}::: exercise 010-one-step\n\n```pycon\n>>> 1\n1\n```\n"
    assert build_outputs(text.replace("\n", "\r\n").encode("utf-8-sig")) == build_outputs(text)


def test_a_typescript_error_is_named_and_not_blamed_on_the_network(
    get_build_error, tmp_path, monkeypatch
):
    browser_directory = shutil.copytree(toolchain.BROWSER_DIRECTORY, tmp_path / "web")
    (browser_directory / "page/terms.ts").write_text("const = ;")
    monkeypatch.setattr(toolchain, "BROWSER_DIRECTORY", browser_directory)
    monkeypatch.setenv("LESSONLIB_CACHE", str(tmp_path / "cache"))
    error = get_build_error("# Проба\n")
    assert "page/terms.ts:1" in error
    assert "network" not in error
