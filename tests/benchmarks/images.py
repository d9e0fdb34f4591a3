"""`load_images` against a plain Pillow loop, on thumbnails and on a phone's photographs."""

from functools import partial

import numpy as np
from PIL import Image, ImageOps

import lessonlib as ll
from tests.benchmarks.measure import create_temporary_directory, measure_per_call, print_row

SIZE = 28
SETS = [(500, (32, 32), "png"), (100, (640, 480), "jpg"), (5, (4000, 3000), "jpg")]


def load_with_pillow(directory):
    images = (Image.open(path).convert("RGB") for path in sorted(directory.iterdir()))
    return np.float32([ImageOps.fit(image, (SIZE, SIZE)) for image in images]) / 127.5 - 1


rng = np.random.default_rng(0)
print_row(f"load_images at size={SIZE}", "lessonlib", "Pillow", "times faster", "largest error")
for count, dimensions, extension in SETS:
    with create_temporary_directory() as directory:
        for index in range(count):
            image = Image.fromarray(rng.integers(256, size=(60, 80, 3), dtype=np.uint8))
            image.resize(dimensions).save(directory / f"{index:03}.{extension}")
        jobs = partial(ll.load_images, directory, SIZE), partial(load_with_pillow, directory)
        ours, theirs = measure_per_call(*jobs)
        times = f"{ours * 1e3:.0f} ms", f"{theirs * 1e3:.0f} ms", f"{theirs / ours:.2f}×"
        error = abs(jobs[0]() - jobs[1]()).max()
        print_row(f"{count} × {dimensions} {extension}", *times, f"{error:.3f}")
