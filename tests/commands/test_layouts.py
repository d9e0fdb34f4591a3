"""Which student owns which file, in each platform's export and in directories."""

import io
import zipfile
from dataclasses import replace
from unicodedata import normalize

import pytest

from lessonlib.grading import tree
from lessonlib.grading.assignment import Assignment
from lessonlib.grading.filenames import FilenameParser
from lessonlib.grading.results import Result, Submission
from lessonlib.grading.roster import collect_students
from tests.commands.helpers import (
    create_notebook,
    create_saved_work,
    create_solved_file,
    create_zip,
    get_solution,
)
from tests.course import COURSE
from tests.projects import write_files

STEP_ID, JUMP_ID = "010-one-step", "010-jump"
STEP, JUMP = create_solved_file(STEP_ID), create_solved_file(JUMP_ID)
BOTH = [JUMP_ID, STEP_ID]
ONLINE_TEXT = (
    "<!DOCTYPE html><html><head><title>ДЗ: Ёлкин</title></head><body><h1>ДЗ: Ёлкин</h1>"
    "<p>def jump(x0, betas, t, eps):<br>&nbsp;&nbsp; &nbsp;return t &lt; 1</p></body></html>"
)


def sign_work(id, name):
    return create_saved_work(solved={id: get_solution(id)}, student=name)


def collect(*paths):
    return {s.name: s for s in collect_students(list(paths), Assignment(COURSE))}


def list_submitted_ids(students):
    return {
        name: sorted({item.exercise_id for item in student.items if isinstance(item, Submission)})
        for name, student in students.items()
    }


def list_messages(student):
    return "\n".join(item.message for item in student.items if isinstance(item, Result))


# The files, and the exercises of each student.
CLEAR_LAYOUTS = {
    "moodle": (
        {
            "Ёлкин Сергей_10235_assignsubmission_file_/010-one-step.py": STEP,
            "Ёлкин Сергей_10235_assignsubmission_onlinetext_/onlinetext.html": ONLINE_TEXT,
            "Ли Анна_10236_assignsubmission_file/Решение.zip": create_zip({"a/b/x.py": STEP}),
            "Ким Ян_10237_assignsubmission_file/скан.pdf": "",
        },
        {"Ёлкин Сергей": BOTH, "Ли Анна": [STEP_ID], "Ким Ян": []},
    ),
    "moodle without folders": (
        {
            "Ли Анна_7_assignsubmission_file_a.py": STEP,
            "Ли Анна_7_assignsubmission_onlinetext_onlinetext.html": ONLINE_TEXT,
            "Участник_8_assignsubmission_file_b.zip": create_zip({"Step.py": STEP}),
        },
        {"Ли Анна": BOTH, "Участник": [STEP_ID]},
    ),
    "canvas": (
        {
            "alpha_501_9001_010-one-step.py": STEP,
            "alpha_501_9002_010-jump-1.py": JUMP,
            "бетабета_LATE_502_9003_hw.zip": create_zip({"hw/1.py": STEP, "hw/2.py": JUMP}),
            "delta_505_9006_notes.txt": "не успел",
            "gamma_503_text.html": ONLINE_TEXT,
            "LATE_anon_x7Kq2_9004_a.py": STEP,
            "петровпётр_504_9005_work.json": sign_work(STEP_ID, "Пётр Петров"),
        },
        {"alpha": BOTH, "бетабета": BOTH, "gamma": [JUMP_ID], "anon_x7Kq2": [STEP_ID]}
        | {"Пётр Петров": [STEP_ID], "delta": []},
    ),
    "google": (
        {
            "Диффузия/010-one-step - Пётр Петров.py": STEP,
            "Диффузия/diffusion-work-2027-01-05 - Пётр Петров.json": sign_work(JUMP_ID, None),
            "Диффузия/что вышло - Анна Ли(1).py": STEP,
            "Диффузия/Анна Ли - 010-forward-process.ipynb": create_notebook(JUMP),
            "Диффузия/скан - Ян Ким.pdf": "",
        },
        {"Пётр Петров": BOTH, "Анна Ли": BOTH, "Ян Ким": []},
    ),
    "wrapper": (
        {"hw/Альфа/010-one-step.py": STEP, "hw/Бета/010-jump.py": JUMP, "список.pdf": ""},
        {"Альфа": [STEP_ID], "Бета": [JUMP_ID]},
    ),
    "named wrappers": (
        {"Матан/Осень 2027/ivanov/a.py": STEP, "Матан/Осень 2027/petrov/a.py": JUMP},
        {"ivanov": [STEP_ID], "petrov": [JUMP_ID]},
    ),
    "one directory per homework": (
        {"дз1/Альфа.py": STEP, "дз2/Альфа.py": JUMP, "дз2/Бета.py": JUMP},
        {"Альфа": BOTH, "Бета": [JUMP_ID]},
    ),
    "study groups": (
        {"Группа 1/Альфа/a.py": STEP, "Группа 2/Бета.py": JUMP},
        {"Альфа": [STEP_ID], "Бета": [JUMP_ID]},
    ),
    "one student": ({"Альфа/first.py": STEP, "Альфа/second.py": JUMP}, {"Альфа": BOTH}),
    "a student's subdirectories": (
        {"Ли/forward/a.py": STEP, "Ли/skip/a.py": JUMP, "Ли/старое/a.py": STEP, "Ян/a.py": STEP},
        {"Ли": BOTH, "Ян": [STEP_ID]},
    ),
    "copies": (
        {
            "Альфа_010-one-step.py": STEP,
            "Альфа_010-jump-1.py": JUMP,
            "Петров.py": STEP,
            "Петров 2.py": JUMP,
            "Копия Петров.py": STEP,
            "Петров (1).zip": create_zip({"a.py": STEP}),
            "010-jump_Ким-1.py": JUMP,
        },
        {"Альфа": BOTH, "Петров": BOTH, "Ким": [JUMP_ID]},
    ),
    "numbered students": (
        {"Студент 1/a.py": STEP, "Студент 2/a.py": JUMP, "007/a.py": STEP},
        {"Студент 1": [STEP_ID], "Студент 2": [JUMP_ID], "007": [STEP_ID]},
    ),
    "signed work": (
        {
            "diffusion-work-2027-01-05.json": sign_work(STEP_ID, "Анна Ли"),
            "diffusion-work-2027-01-06.json": sign_work(JUMP_ID, " ли  анна"),
            "diffusion-work-2027-01-05 (1).json": sign_work(STEP_ID, "Ян Ким"),
            "Петров.json": sign_work(STEP_ID, "Пётр Петров"),
            "Петров (1).json": sign_work(JUMP_ID, "Иван Петров"),
        },
        {"Анна Ли": BOTH, "Ян Ким": [STEP_ID], "Пётр Петров": [STEP_ID], "Иван Петров": [JUMP_ID]},
    ),
    "ignored files": (
        {"Ли/a.py": STEP, "Ли/env/pyvenv.cfg": "", "Ли/env/a.py": JUMP, "__MACOSX/Ли/a.py": JUMP},
        {"Ли": [STEP_ID]},
    ),
    "a copy of the course's package": (
        {"Ли/a.py": STEP, "Ли/lessonlib/__init__.py": JUMP},
        {"Ли": [STEP_ID]},
    ),
    "names that only resemble Canvas's": (
        {"hw_1_2_ivanov.py": STEP, "hw_1_2_petrov.py": JUMP},
        {"2_ivanov": [STEP_ID], "2_petrov": [JUMP_ID]},
    ),
}


@pytest.mark.parametrize("is_archive", [False, True], ids=["directory", "zip"])
@pytest.mark.parametrize("layout", CLEAR_LAYOUTS)
def test_one_student_is_one_record(tmp_path, layout, is_archive):
    files, expected = CLEAR_LAYOUTS[layout]
    write_files(tmp_path, {"export.zip": create_zip(files)})
    write_files(tmp_path / "export", files)
    students = collect(tmp_path / ("export.zip" if is_archive else "export"))
    assert list_submitted_ids(students) == expected
    assert [student.remarks for student in students.values()] == [[]] * len(expected)


AMBIGUOUS_LAYOUTS = {
    "no names": (
        {"010-one-step.py": STEP, "010-one-step(1).py": "x = 1"},
        ["010-one-step(1).py", "010-one-step.py"],
    ),
    "namesakes": (
        {"Ли_1_assignsubmission_file/a.py": STEP, "Ли_2_assignsubmission_file/a.py": JUMP},
        ["Ли (1)", "Ли (2)"],
    ),
    "numbered namesakes": ({"Ли 1.py": STEP, "Ли 2.py": STEP}, ["Ли 1", "Ли 2"]),
    "groups or students": (
        {"ИУ7/Ли/a.py": STEP, "ИУ7/Ян/a.py": JUMP, "ИУ8/Ким.py": STEP, "ИУ8/Цой.py": STEP},
        ["ИУ7/Ли", "ИУ7/Ян", "ИУ8/Ким", "ИУ8/Цой"],
    ),
    "a nameless entry beside names": (
        {"Ли.py": STEP, "exercises/010-jump.py": JUMP},
        ["exercises"],
    ),
    "a surname beside a full name": ({"Ли.py": STEP, "Анна Ли.py": JUMP}, ["Ли"]),
    "a surname signed with another student's name": (
        {"Ли/a.json": sign_work(STEP_ID, "Анна Ли"), "Анна Ли/a.py": JUMP},
        ["Ли"],
    ),
    "a numbered directory": ({"Ли/a.py": STEP, "Ли 2/a.py": JUMP}, ["Ли"]),
}


@pytest.mark.parametrize("layout", AMBIGUOUS_LAYOUTS)
def test_doubtful_ownership_is_reported(tmp_path, layout):
    files, expected = AMBIGUOUS_LAYOUTS[layout]
    students = collect(write_files(tmp_path, files))
    assert sorted(name for name, s in students.items() if s.is_ambiguous and s.remarks) == expected


def test_namesakes_in_two_directories_stay_apart(tmp_path, monkeypatch):
    write_files(tmp_path, {"a/Иванов.json": "", "b/Иванов/x.py": "", "b/Ли.json": ""})
    monkeypatch.chdir(tmp_path)
    paths = [path.relative_to(tmp_path) for path in sorted(tmp_path.iterdir())]
    assert list(collect(*paths)) == ["a/Иванов", "b/Иванов", "Ли"]


def test_a_later_export_adds_to_the_same_student(tmp_path):
    exports = {"a.zip": STEP, "b.zip": JUMP}
    name = "Ли_1_assignsubmission_file/a.py"
    write_files(tmp_path, {path: create_zip({name: text}) for path, text in exports.items()})
    assert list_submitted_ids(collect(*tmp_path.iterdir())) == {"Ли": BOTH}


def test_work_signed_by_someone_else_gets_a_remark(tmp_path):
    students = collect(write_files(tmp_path, {"Ли.json": sign_work(STEP_ID, "Ян Ким")}))
    assert students["Ли"].remarks == ["работа подписана «Ян Ким»"]


@pytest.mark.parametrize(
    ("filename", "name"),
    [
        ("Иванов И.И. 010-jump.txt", "Иванов И.И."),
        ("Иванов И.И. 010-jump", "Иванов И.И."),
        ("Иванов И.И..json", "Иванов И.И."),
        ("010_JUMP.Li.txt", "Li"),
        ("ДЗ_010-jump_Иванов.py (1).txt", "Иванов"),
        ("Иванов 010-jump — копия (2).py", "Иванов"),
        ("Copy of Иванов_дз№1_v2.py", "Иванов"),
        ("Иванов_010-jump.tar.gz", "Иванов"),
        ("Римский-Корсаков_010.ipynb", "Римский-Корсаков"),
        ("010-jump_17.py", "17"),
        ("Иванов.txt", "Иванов"),
    ],
)
def test_the_name_is_what_remains_of_the_filename(tmp_path, filename, name):
    files = {filename: JUMP, "010-jump_Петров.py": "", "заметки.txt": "Иванов, Петров"}
    assert collect(write_files(tmp_path, files)).keys() == {name, "Петров"}


@pytest.mark.parametrize(
    ("encoding", "form", "separator"),
    [("cp866", "NFC", "/"), ("cp866", "NFC", "\\"), ("utf-8", "NFD", "/")],
    ids=["Explorer", "PowerShell", "Finder"],
)
def test_cyrillic_names_without_the_utf8_flag(tmp_path, encoding, form, separator):
    files = {normalize(form, f"{name}{separator}дз.py"): STEP for name in ("Ёлкин", "Зой")}
    write_files(tmp_path, {"a.zip": create_zip(files, encoding)})
    assert list(collect(tmp_path / "a.zip")) == ["Ёлкин", "Зой"]


def test_two_members_with_one_name_are_both_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive, pytest.warns(match="Duplicate"):
        archive.writestr("Ли.py", STEP)
        archive.writestr("Ли.py", JUMP)
    assert list_submitted_ids(collect(tmp_path / "a.zip")) == {"Ли": BOTH}


def test_member_paths_are_never_used_on_disk(tmp_path):
    files = {"../Ли.py": STEP, f"{tmp_path}/Ян.py": STEP}
    write_files(tmp_path, {"in/a.zip": create_zip(files)})
    assert len(collect(tmp_path / "in/a.zip")) == 2
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.zip", "in"]


def create_encrypted_zip():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("a.py", STEP)
        archive.getinfo("a.py").flag_bits |= 1
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (create_zip({"a.py": STEP})[:-30], "повреждён"),
        (create_zip({"a.py": STEP}).replace(b"PK\3\4", b"...."), "повреждён"),
        (create_encrypted_zip(), "паролем"),
        (create_zip({"a.py": "#" * 10**6 + "#"}), "больше 1 МБ"),
        (create_zip({f"{n}.py": "#" * 900_000 for n in range(3)}), "больше 2 МБ или"),
        (create_zip({f"{n}.py": "" for n in range(11)}), "больше 10 файлов"),
        (create_zip({"a.zip": create_zip({"b.zip": create_zip({})})}), "вложены друг в друга"),
        (create_zip({"a/" * 51 + "a.py": STEP}), "Папки в архиве"),
    ],
    ids=["truncated", "corrupt", "encrypted", "member size", "size", "count", "nesting", "depth"],
)
def test_a_bad_archive_affects_only_its_student(tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(tree, "INNER_LIMITS", tree.ArchiveLimits(2, 10))
    write_files(tmp_path, {"a.zip": create_zip({"Ли.zip": content, "Ян.py": STEP})})
    students = collect(tmp_path / "a.zip")
    assert list_submitted_ids(students) == {"Ли": [], "Ян": [STEP_ID]}
    assert message in list_messages(students["Ли"])


def test_inner_archives_count_toward_the_outer_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(tree, "OUTER_LIMITS", tree.ArchiveLimits(2, 4))
    inner = create_zip({"a.py": STEP, "b.py": JUMP})
    write_files(tmp_path, {"a.zip": create_zip({"Ли.zip": inner, "Ян.zip": inner})})
    [student] = collect(tmp_path / "a.zip").values()
    assert list_messages(student) == "В архиве больше 2 МБ или больше 4 файлов."


def test_the_saved_work_of_another_course_is_not_named_after_a_student():
    course = replace(COURSE, id="physics-a1b2c3")
    find_student_name = FilenameParser(course).find_student_name
    assert find_student_name(f"{course.work_file_stem}-2027-01-05.json") == ""
    assert find_student_name(f"{course.work_file_stem}-2027-01-05 Ким.json") == "Ким"
