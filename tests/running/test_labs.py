"""Each «Что попробовать» task, applied as written and checked against the page's output."""

import re

import numpy as np
import pytest

from lessonlib.course import read_text
from lessonlib.course.cells import parse_lab_cells
from tests.course import DOCS

REPLACEMENT = re.compile(r"`([^`]+)`\s+на\s+`([^`]+)`")


def read_code_cells(lab):
    cells = parse_lab_cells(read_text(DOCS / "labs" / f"{lab}.py"))
    return [cell.text for cell in cells if cell.kind == "code"]


def read_tasks(lab):
    text = parse_lab_cells(read_text(DOCS / "labs" / f"{lab}.py"))[-1].text
    return re.findall(r"^\d\. .*(?:\n   .*)*", text, re.MULTILINE)


@pytest.fixture
def run_task(run_job):
    """Makes the first `edits` replacements of a task (0 is no task) and runs the last cell."""

    def run(lab, task, edits=None, files=None):
        code = "\0".join(read_code_cells(lab))
        for old, new in REPLACEMENT.findall(["", *read_tasks(lab)][task])[:edits]:
            assert code.count(old) == 1, old
            code = code.replace(old, new)
        run_job(cells=["pass"])
        return run_job(files, cells=code.split("\0"))

    return run


def parse_row(result, prefix):
    """The numbers of the printed line that begins with `prefix`."""
    [line] = [line.strip() for line in result.text.splitlines() if line.strip().startswith(prefix)]
    return [float(number) for number in re.findall(r"[\d.]+", line.removeprefix(prefix))]


def test_every_task_has_its_test():
    for lab in ("own-schedule", "own-points"):
        prefix = f"test_{lab.replace('-', '_')}_"
        tested = [name.removeprefix(prefix)[0] for name in globals() if name.startswith(prefix)]
        assert tested == [task[0] for task in read_tasks(lab)]


@pytest.mark.parametrize("lab", ["own-schedule", "own-points"])
def test_running_cell_by_cell_runs_each_cell_once(run_job, lab):
    cells = read_code_cells(lab)
    for index in range(len(cells)):
        results = run_job(cells=cells[: index + 1])
        assert list(results) == [index]
        assert results[index].passed


def test_own_schedule_1_beats_cosine_with_worse_endpoints(run_task):
    before, after = run_task("own-schedule", 0), run_task("own-schedule", 1)
    assert (
        parse_row(before[2], "5 ")[0] < parse_row(before[2], "5 ")[1] < parse_row(after[2], "5 ")[0]
    )
    assert np.all(np.greater(parse_row(after[1], "mine"), parse_row(before[1], "mine")))


def test_own_schedule_2_an_early_stop_loses_the_weights(run_task):
    results = run_task("own-schedule", 2)
    assert parse_row(results[2], "5 ")[0] > 95
    assert parse_row(results[3], "данные")[0] == pytest.approx(50, abs=2)
    assert parse_row(results[3], "сэмплы")[0] < 25


def test_own_schedule_3_a_noisy_first_step_narrows_the_modes(run_task):
    results = run_task("own-schedule", 3)
    width = parse_row(results[3], "данные")[1]
    assert (
        parse_row(results[3], "сэмплы")[1] < 0.8 * width < width < parse_row(results[1], "mine")[0]
    )
    assert parse_row(results[2], "50")[0] >= 98


def test_own_schedule_4_is_the_cosine(run_task):
    results = run_task("own-schedule", 4)
    for T in ("5 ", "10", "20", "50"):
        assert parse_row(results[2], T)[0] == pytest.approx(parse_row(results[2], T)[1], abs=2)
    assert "косинусное" in results[0].plots[0]["alt"]


@pytest.mark.parametrize(
    ("log_snr", "advice"),
    [("16 * u - 8", "убывать на каждом шаге"), ("40 - 80 * u", "округления"), ("25 - 725 * u", "")],
)
def test_an_invalid_log_snr_is_explained_in_russian(run_job, log_snr, advice):
    code = read_code_cells("own-schedule")[0].replace("8 - 16 * u", log_snr)
    [result] = run_job(cells=[code]).values()
    assert result.passed == (not advice)
    assert advice in result.advice


def parse_hit_rate(results):
    return parse_row(results[3], "легло на рисунок:")[0]


def test_own_points_1_unscaled_data_is_refused(run_task):
    results = run_task("own-points", 1)
    assert re.search(r"has mean \S+ and \D+ 7\.", results[2].message)
    assert "Масштаб данных" in results[2].advice


def test_own_points_2_ten_points_are_copied(run_task):
    assert parse_hit_rate(run_task("own-points", 2)) > 90


def test_own_points_3_a_spiral_needs_a_wider_network(run_task):
    assert parse_hit_rate(run_task("own-points", 3, edits=2)) + 5 < parse_hit_rate(
        run_task("own-points", 3)
    )


def test_own_points_4_a_letter_from_a_file_of_russian_excel(run_task):
    rows = [f"{x:.2f};{90 - 2 * abs(x - 50):.2f}" for x in np.linspace(10, 90, 300)]
    table = "\r\n".join(["широта;долгота", *rows]).replace(".", ",").encode("cp1251")
    results = run_task("own-points", 4, files={"points.csv": table})
    assert "[50." in results[1].text
    assert parse_hit_rate(results) > 90
    assert list(run_task("own-points", 4, files={"points.csv": b"x,y\n1,2\n3,?"})) == [0]
