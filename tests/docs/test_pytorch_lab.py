"""Every cell of the PyTorch lab, with shortened training and sampling."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

from tests.pytorch_lab import LAB, read_cells, run_cell

torch = pytest.importorskip("torch")
pytest.importorskip("diffusers")
pytestmark = pytest.mark.slow

SHORTENED = {
    r"steps=\d+": "steps=40",
    r"BATCH_SIZE, SAVE_EVERY = .*": "BATCH_SIZE, SAVE_EVERY = 16, 10",
    r"SAMPLING_STEPS = \d+": "SAMPLING_STEPS = 4",
    r"SAMPLE_COUNT = \d+": "SAMPLE_COUNT = 20",
    r"in \(1, 5\)": "in (1, 2)",
    r'32", \d+': '32", 2',
}


@pytest.fixture
def run_cells(tmp_path, monkeypatch):
    """Runs the cells from the first to `last`, and returns their variables and figure count."""
    monkeypatch.chdir(tmp_path)
    torch.set_num_threads(1)

    def run(last):
        namespace, plotted = {"__name__": "__main__"}, set()
        for name, source in read_cells().items():
            for pattern, replacement in SHORTENED.items():
                source = re.sub(pattern, replacement, source)
            plt.close("all")
            run_cell(name, source, namespace)
            if plt.get_fignums():
                plotted.add(name)
            if name == last:
                return namespace | {"plotted": plotted}
        raise KeyError(last)

    return run


def compute_mean_loss(lab, net):
    """On the same batches for every network."""
    torch.manual_seed(0)
    return np.mean([lab["compute_loss"](net).item() for _ in range(8)])


def test_every_cell_runs_and_the_pretrained_model_matches_diffusers(run_cells):
    Image.new("L", (90, 60), 200).save("photo.jpg")
    lab = run_cells(list(read_cells())[-1])

    assert lab["plotted"] == {path.stem for path in LAB.with_suffix("").glob("*.png")}
    # An untrained DiT outputs nearly zero, so its initial loss is already lower.
    for trained, max_ratio in [(lab["unet"], 0.6), (lab["dit"], 0.8)]:
        untrained = type(trained)().to(lab["device"])
        assert compute_mean_loss(lab, trained) < max_ratio * compute_mean_loss(lab, untrained)
    assert lab["difference"] < (1e-3 if lab["device"] == "cpu" else 0.05)
    assert lab["photo"] == pytest.approx(200 / 127.5 - 1, abs=0.02)
    assert lab["filled"][:, :, :14] == pytest.approx(200 / 127.5 - 1, abs=0.02)
    assert abs(lab["edits"][0] - lab["photo"]).mean() < 0.2


def test_interrupted_training_resumes_to_the_same_weights(run_cells, tmp_path, monkeypatch):
    lab, steps_run = run_cells("train"), []

    def interrupt_at_step_25(steps):
        for step in steps:
            steps_run.append(step)
            if len(steps_run) == 25:
                raise KeyboardInterrupt
            yield step

    [checkpoint] = tmp_path.glob("checkpoints/*")
    checkpoint.unlink()
    monkeypatch.setattr("lessonlib.progress", interrupt_at_step_25)
    torch.manual_seed(0)
    with pytest.raises(KeyboardInterrupt):
        lab["train_network"](lab["UNet"](), 40)
    resumed = lab["train_network"](lab["UNet"](), 40)
    assert steps_run == [*range(1, 26), *range(21, 41)]
    torch.testing.assert_close(resumed.state_dict(), lab["unet"].state_dict(), atol=0.01, rtol=0)

    run_cell("edited", read_cells()["unet"].replace(" + half", ""), lab)
    assert lab["get_checkpoint_path"](lab["UNet"](), 0.003).name != checkpoint.name


@pytest.mark.parametrize("directories", [["pictures"], ["pictures/коты", "pictures/собаки"]])
def test_the_readers_pictures_replace_the_courses(run_cells, tmp_path, directories):
    rng = np.random.default_rng(0)
    for index in range(60):
        directory = tmp_path / directories[index % len(directories)]
        directory.mkdir(parents=True, exist_ok=True)
        pixels = rng.integers(256, size=(30 + index, 40, 3), dtype=np.uint8)
        Image.fromarray(pixels).save(directory / f"{index}.{('png', 'jpg')[index % 3 > 0]}")
    lab = run_cells("evaluate")
    assert lab["class_count"] == len(directories)
    assert lab["candidates"]["DiT"].shape == (20, 28, 28, 3)
