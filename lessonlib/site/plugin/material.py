"""Edits to the output of Material for MkDocs: a course page's <head>, and the search files."""

import json
import re
from importlib.metadata import distribution, version
from importlib.resources import files as package_files
from pathlib import Path
from urllib.parse import quote

from mkdocs.config.defaults import MkDocsConfig

from ...course import CourseError, read_text
from ...course.cache import Files
from ...course.project import Course
from ..build import CourseBuild
from ..fonts import create_font_urls
from ..outputs import ROOT_RELATIVE_IMAGE
from ..search import annotate_sections

THEME_DIRECTORY = Path(str(package_files("material") / "templates"))
LICENCE = "licenses/mkdocs-material.txt"  # course pages embed its styles
_WORKER = "assets/javascripts/workers/search.*.min.js"
_LUNR = "assets/javascripts/lunr"
# Material sets this attribute on every load, and the rule then restyles the whole page twice.
_PALETTE_SWITCH_RULE = re.compile(r"\[data-md-color-switching\] \*[^{]*\{[^}]*\}")
# Each file that this module or browser/material/ relies on, with patterns that it must contain.
REQUIRED_THEME_FILES = {
    "base.html": [r"assets/stylesheets/main\.\w+\.min\.css", 'id="__config"'],
    "partials/javascripts/base.html": ["__md_get=", "__md_set="],
    "assets/stylesheets/main.*.min.css": [r"\.md-typeset"],
    "assets/stylesheets/palette.*.min.css": [_PALETTE_SWITCH_RULE.pattern],
    "assets/javascripts/bundle.*.min.js": [r"window\.document\$=", r"window\.location\$="],
    _WORKER: [r"case 0:.{,99}\{type:1\};case 2:.{,99}\{type:3,data:"],  # the message protocol
    f"{_LUNR}/min/lunr.stemmer.support.min.js": [],
    f"{_LUNR}/min/lunr.ru.min.js": [],
}
_TOKENIZERS = {"ja": "tinyseg.js", "hi": "wordcut.js", "th": "wordcut.js"}
_STYLESHEET = re.compile(
    r'<link rel="stylesheet" href="([^"]*?)(assets/stylesheets/(?:main|palette)\.\w+\.min\.css)">'
)
_FONT_FACE = re.compile(r"@font-face\{([^}]*?)src:url\(fonts/([\w.-]+)\)[^}]*\}")
_HAS_PREVIEWS = re.compile(r' data-preview|"navigation.instant.preview"')
_MAY_SHOW_FORMULAS = re.compile(f'class="katex|{_HAS_PREVIEWS.pattern}')
_POLYFILL = re.compile(r'<script src="[^"]*assets/iframe-worker.js"></script>')


def validate_theme(config: MkDocsConfig) -> None:
    if config.theme.name != "material":
        raise CourseError(f"set `theme: name: material` in mkdocs.yml, got {config.theme.name!r}")
    for glob, patterns in REQUIRED_THEME_FILES.items():
        paths = list(THEME_DIRECTORY.glob(glob))
        problems = [f"{len(paths)} files match"] if len(paths) != 1 else []
        problems = problems or [
            f"it lacks /{p}/" for p in patterns if not re.search(p, read_text(paths[0]))
        ]
        if problems:
            raise CourseError(
                f"mkdocs-material {version('mkdocs-material')} is not supported ({glob}: "
                f"{problems[0]}). Install an earlier version, or update {__name__}"
            )


def configure_theme(config: MkDocsConfig, is_whole_site: bool) -> None:
    if is_whole_site:  # a 404 page and an icon, between the user's custom_dir and Material
        overrides = Path(__file__).with_name("theme")
        config.theme.dirs.insert(bool(config.theme.custom_dir), str(overrides))
    if (search := config.plugins.get("material/search")) and search.config["pipeline"] is None:
        search.config["pipeline"] = ["stemmer"]  # Material's default misses inflections


def read_licence() -> bytes:
    return (distribution("mkdocs-material").read_text("licenses/LICENSE") or "").encode()


def render_reload_script(course: Course, config: MkDocsConfig) -> str:
    """Instant navigation runs only the content's scripts, so entering a course must reload."""
    if "navigation.instant" not in (config.theme.get("features") or []):
        return ""
    prefix = json.dumps(course.storage_prefix)
    return f"<script>if(self.course?.storagePrefix!=={prefix})location.reload()</script>"


class Head:
    """The styles and scripts of a course's pages, placed so that none delays the first paint."""

    def __init__(self, build: CourseBuild, config: MkDocsConfig) -> None:
        palette = config.theme.get("palette")
        self._facts = build.facts | {"palettes": palette if isinstance(palette, list) else []}
        self._bundles, self._url_prefix = build.bundles, quote(build.course.url_prefix)
        self._all_formulas = "".join(build.placeholders.html.values())

    def insert_into(self, page: str) -> str:
        """Material's own stylesheets go inline, followed by KaTeX's and ours."""
        links = list(_STYLESHEET.finditer(page))
        if not links and 'id="__config"' in page:
            raise CourseError("Material's stylesheet is missing: call super() in the styles block")
        if not links:
            return page  # the sitemap, or another file that is not Material's
        root_url = links[0][1] + self._url_prefix
        css = "".join(read_text(THEME_DIRECTORY / link[2]) for link in links)
        css = _PALETTE_SWITCH_RULE.sub("", css)
        if _MAY_SHOW_FORMULAS.search(page):
            # A preview shows another page's formulas; otherwise this page's glyphs suffice.
            fonts = create_font_urls(
                self._bundles, self._all_formulas if _HAS_PREVIEWS.search(page) else page
            )
            katex = self._read_bundle("katex.min.css")
            css += _FONT_FACE.sub(
                lambda face: self._rewrite_font_face(face, root_url, fonts), katex
            )
        css = re.sub(r"/\*# sourceMappingURL.*?\*/", "", css) + self._read_bundle("styles.css")
        head, body = f"{page[: links[0].start()]}<style>{css}</style>", page[links[-1].end() :]

        body = body.replace(ROOT_RELATIVE_IMAGE, f'<img src="{root_url}')
        polyfill = f"<script>{self._read_bundle('iframe-worker.js')}</script>"
        body = _POLYFILL.sub(lambda _: polyfill, body)
        early_script = f"var course={json.dumps(self._facts)};{self._read_bundle('early.js')}"
        body = body.replace("</head>", f"<script>{early_script}</script></head>", 1)
        # Last, so that it does not share the connection with the page's own text.
        script_url = f"{root_url}assets/page.js?v={self._facts['version']}"
        body, end_tag, rest = body.rpartition("</body>")
        return f'{head}{body}<script defer src="{script_url}"></script>{end_tag}{rest}'

    def _rewrite_font_face(self, face: re.Match[str], root_url: str, fonts: dict[str, str]) -> str:
        style, file = re.sub(r"font-display:\w+;", "", face[1]), face[2]
        url = fonts.get(file, f"{root_url}assets/fonts/{file}")
        display = "block" if file in fonts else "swap"
        return f"@font-face{{{style}font-display:{display};src:url({url})}}"

    def _read_bundle(self, name: str) -> str:
        return self._bundles[name].decode().strip()


def write_search_index(site_directory: Path, courses: list[Course], bundles: Files) -> None:
    """Moves the index into our engine's script, which loads with the reader's first query.

    Material fetches its own index with every page, so that keeps only the settings.
    """
    index_file = site_directory / "search/search_index.json"
    if not index_file.is_file():
        return
    index = json.loads(read_text(index_file))
    for course in courses:
        annotate_sections(index["docs"], course)
    languages = list(dict.fromkeys([*index["config"]["lang"], "ru"]))
    sections = json.dumps(index["docs"], ensure_ascii=False, separators=(",", ":"))
    settings = json.dumps(index["config"] | {"lang": languages})
    script = f"self.searchSections={sections};self.searchSettings={settings};"
    names = [_TOKENIZERS[code] for code in languages if code in _TOKENIZERS]
    names += [f"min/lunr.{name}.min.js" for name in ["stemmer.support", *languages] if name != "en"]
    stemmers = [(THEME_DIRECTORY / _LUNR / name).read_bytes() for name in names]
    parts = [script.encode(), bundles["lunr.js"], *stemmers, bundles["search.js"]]
    index_file.with_name("sections.js").write_bytes(b"\n".join(parts))
    index_file.write_text(json.dumps(index | {"docs": []}))
    [worker] = site_directory.glob(_WORKER)
    worker.write_bytes(bundles["search-worker.js"])
