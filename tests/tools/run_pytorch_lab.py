"""Runs the PyTorch lab in full, prints each cell's time, and saves the pictures of its page.

It fails unless both networks beat both Gaussians, as the page says.
"""

import contextlib
import tempfile
import time

import matplotlib.pyplot as plt

from tests.pytorch_lab import LAB, read_cells, run_cell

WIDTH_INCHES = 6.4


def save_figure(path):
    figure = plt.gcf()
    [axes] = figure.axes
    line_count = figure.get_suptitle().count("\n") + 1
    figure.set_size_inches(WIDTH_INCHES, WIDTH_INCHES * axes.get_data_ratio() + 0.3 * line_count)
    figure.savefig(path, dpi=100)
    plt.close(figure)


if __name__ == "__main__":
    plt.switch_backend("Agg")
    output_directory, namespace = LAB.with_suffix(""), {"__name__": "__main__"}
    output_directory.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        for name, source in read_cells().items():
            start = time.perf_counter()
            run_cell(name, source, namespace)
            if plt.get_fignums():
                save_figure(output_directory / f"{name}.png")
            print(f"{name}: {time.perf_counter() - start:.0f} s", flush=True)
    aucs = {name: result.auc for name, result in namespace["results"].items()}
    print(aucs)
    assert max(aucs.pop("U-Net"), aucs.pop("DiT")) < min(aucs.values())
