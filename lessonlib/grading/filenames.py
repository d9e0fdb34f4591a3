"""Parses file names, to which platforms, browsers and file managers add their own parts."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from ..course.project import Course
from .assignment import get_lesson_number

UNSUPPORTED_ARCHIVES = {".rar", ".7z", ".gz", ".tgz", ".tar"}
DOCUMENTS = {".doc", ".docx", ".html", ".odt", ".pages", ".pdf", ".rtf"}
DOCUMENTS |= {".heic", ".jpeg", ".jpg", ".png"}
FILE_TYPES = {".py", ".json", ".ipynb", ".zip", *UNSUPPORTED_ARCHIVES, *DOCUMENTS}

# Moodle, mod/assign/classes/downloader.php: a directory, or the prefix of a file name.
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_.*)?")
# Canvas, lib/content_zipper.rb: the name is in lower case, and is absent in anonymous grading.
_CANVAS = re.compile(
    r"(?:(?:LATE_)?(?P<anonymous>anon_[^\W_]{5})|(?P<name>\w+?)(?:_LATE)?_(?P<id>[1-9]\d*))"
    r"_(?:(?P<attachment>[1-9]\d*)_.+|(?:text|link)\.html)"
)

_COPY_SUFFIX = r"[ _-]*(?:\(\d+\)|[ _—–-]+(?:copy|копия)(?: \d+)?)"
# Any final extension is removed; an earlier dot may belong to the student's initials.
_EXTENSIONS = re.compile(
    rf"(?:(?:{'|'.join(map(re.escape, FILE_TYPES))})(?:{_COPY_SUFFIX})*)*\.[a-z\d]{{1,5}}$",
    re.IGNORECASE,
)
# Words that describe the work, not its author.
_GENERIC_WORDS = (
    "дз|д/з|домашка|домашн(?:ее|яя|ие)|задани[ея]|задач[аи]|работ[аы]|решени[ея]|ответы?|урок"
    "|упражнени[ея]|лаба|лабораторная|блокноты?|часть|неделя|версия|попытка|мо[её]|нов(?:ое|ая)"
    "|стар(?:ое|ая)|итог|финал|исправлен(?:о|ное)|черновик|копия|архив|папка|курс|диффузия|список"
    "|условие|отч[её]т|hw|dz|homework|assignments?|tasks?|work|solutions?|answers?|lessons?"
    "|exercises?|ex|lab|notebooks?|part|week|version|attempt|my|new|old|final|fixed|draft|copy of"
    "|copy|archive|course|diffusion|submissions?|file responses|untitled|main|src|code|tests?"
    r"|helpers?|utils|report|v(?=\d)"
)
_DATE = r"\d{4}-\d\d-\d\d|\d\d\.\d\d\.\d{4}|\d{8}T\d{6}Z(?:-\d+)*"
_PLACEHOLDER = "\0"


class PlatformIdentity(NamedTuple):
    name: str
    id: str
    attachment_id: str = ""


def parse_moodle_name(filename: str) -> PlatformIdentity | None:
    match = _MOODLE.fullmatch(filename)
    return PlatformIdentity(match["name"], match["id"] or "") if match else None


def parse_canvas_name(filename: str) -> PlatformIdentity | None:
    match = _CANVAS.fullmatch(filename)
    if not match or (match["name"] and match["name"] != match["name"].lower()):
        return None
    name = match["anonymous"] or match["name"]
    return PlatformIdentity(name, match["id"] or name, match["attachment"] or "")


def get_file_type(filename: str) -> str:
    """One of `FILE_TYPES`, or "". A ".txt" that Notepad or a phone appended is ignored."""
    suffix = PurePosixPath(re.sub(r"( ?\(\d+\))?\.txt$", "", filename.lower())).suffix
    return suffix if suffix in FILE_TYPES else ""


def is_capitalized(name: str) -> bool:
    """Whether `name` is spelled like a person's: letters only, and each word capitalized."""
    words = re.findall(r"[^\s_]+", name)
    return bool(words) and all(word[0].isupper() for word in words) and not re.search(r"\d", name)


def split_words(name: str) -> frozenset[str]:
    """Equal for spellings of a name that differ in case, word order, punctuation or «ё»."""
    return frozenset(re.findall(r"[^\W_]+", name.casefold().replace("ё", "е")) or [name])


class FilenameParser:
    """Finds a course's exercise ids in file names, and student names around them."""

    def __init__(self, course: Course) -> None:
        ids = sorted(course.exercises, key=len, reverse=True)  # one id may be another's prefix
        self._id_patterns = {id: _compile_id(id) for id in ids}
        stems = [page.stem for page in [*course.list_lessons(), *course.list_labs()]]
        titles = sorted([*ids, *stems], key=len, reverse=True)
        numbers = {get_lesson_number(id) for id in ids}
        self._title_pattern = re.compile(
            rf"(?:{'|'.join(_compile_id(title).pattern for title in titles) or '(?!)'})"
            r"(?:[ -][1-9](?!\d))?",  # the number of a copy
            re.IGNORECASE,
        )
        self._generic_pattern = re.compile(
            rf"(?:(?:{re.escape(course.work_file_stem)}|[a-z]+-work)-)?(?:{_DATE})|\(\d+\)"
            rf"|(?<![^\W_])(?:(?:{_GENERIC_WORDS})(?:[ _№-]*\d+)?|{'|'.join(numbers)})(?![^\W_])",
            re.IGNORECASE,
        )
        self._topics = {split_words(id.partition("-")[2]) for id in ids}
        self._topics |= {split_words(item.answer_name) for item in course.exercises.values()}

    def find_exercise_id(self, filename: str) -> str | None:
        return next((id for id, p in self._id_patterns.items() if p.search(filename)), None)

    def find_student_name(self, filename: str, *, is_directory: bool = False) -> str:
        """«Иванов» in «дз1_Иванов.py» or «010-jump - Иванов (1).txt»; "" if there is no name."""
        stem = filename if is_directory else _EXTENSIONS.sub("", filename)
        # Google Forms appends " - Name"; Google Classroom prepends "Name - " to a student's copy.
        parts = [name for part in stem.split(" - ") if (name := self._remove_generic_words(part))]
        names = [part for part in parts if is_capitalized(part)]
        full_names = {split_words(name): name for name in names if " " in name}
        return " ".join(full_names.values() or names or parts)

    def _remove_generic_words(self, text: str) -> str:
        text = self._title_pattern.sub(_PLACEHOLDER, text)
        parts = self._generic_pattern.sub(_PLACEHOLDER, text).split(_PLACEHOLDER)
        if len(parts) > 1:
            parts = [part.lstrip(" _—–-.,)").rstrip(" _—–-,(") for part in parts]
        name = " ".join(" ".join(parts).split())
        return "" if split_words(name) in self._topics else name


def _compile_id(id: str) -> re.Pattern[str]:
    return re.compile("[-_ ]".join(map(re.escape, id.split("-"))) + "(?![a-z])", re.IGNORECASE)
