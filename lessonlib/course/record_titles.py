"""Readable titles for the ids under which a browser stores the reader's work."""

import re
from pathlib import Path

from .cells import read_page_markdown
from .lesson_assets import LessonAssets
from .markup import Fence, split_fences
from .source import strip_comments

_PAD_RECORD_ID = "points.csv"  # FILE_NAME in browser/page/pad.ts


def list_record_titles(assets: LessonAssets) -> list[tuple[str, str]]:
    """(id, title) for each example and exercise of the course, and for the points pad."""
    course = assets.course
    pages = [*course.list_markdown_pages(), *course.list_labs()]
    titles = [pair for page in pages for pair in _list_page_titles(page, assets)]
    return [*titles, (_PAD_RECORD_ID, "Нарисованные точки")]


def _list_page_titles(page: Path, assets: LessonAssets) -> list[tuple[str, str]]:
    parts = [*split_fences(strip_comments(read_page_markdown(page)))]
    prose = "".join(part for part in parts if isinstance(part, str))
    page_title = next(iter(re.findall(r"(?m)^# (.+)", prose)), page.stem)
    examples = [part for part in parts if isinstance(part, Fence) and part.is_example]
    exercise_ids = re.findall(r"(?m)^[ \t]*:::[ \t]+exercise[ \t]+(\S+)", prose)
    return [
        *((fence.id, f"{page_title}: пример {n}") for n, fence in enumerate(examples, 1)),
        *(
            (id, f"{page_title}: упражнение «{assets.get_exercise(id).title}»")
            for id in exercise_ids
        ),
    ]
