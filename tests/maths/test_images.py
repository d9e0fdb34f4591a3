import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageCms
from pytest import approx

from lessonlib import load_image, load_images
from lessonlib.loading import images

RED, BLUE, WHITE = [1, -1, -1], [-1, -1, 1], [1, 1, 1]
pillow_heif.register_heif_opener()


def create_image():
    """32 rows by 48 columns of blue, with a red top left corner."""
    image = Image.new("RGB", (48, 32), "blue")
    image.paste("red", (0, 0, 16, 16))
    return image


@pytest.fixture
def round_trip(tmp_path):
    def round_trip(image, name, size=None, **options):
        image.save(tmp_path / name, **options)
        return load_image(tmp_path / name, size)

    return round_trip


@pytest.mark.parametrize(
    ("mode", "name"),
    [
        *[
            ("RGB", f"a.{kind}")
            for kind in ("png", "jpg", "webp", "tiff", "bmp", "gif", "heic", "avif")
        ],
        ("P", "a.png"),
        ("RGBA", "a.png"),
        ("CMYK", "a.jpg"),
        ("CMYK", "a.tiff"),
    ],
)
def test_formats_and_modes_give_one_picture(round_trip, mode, name):
    pixels = round_trip(create_image().convert(mode), name)
    assert (pixels.shape, pixels.dtype) == ((32, 48, 3), np.float32)
    assert [*pixels[4, 4], *pixels[28, 44]] == approx(RED + BLUE, abs=0.06)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tiff", "a.heic"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [
        (2, Image.Transpose.FLIP_LEFT_RIGHT),
        (3, Image.Transpose.ROTATE_180),
        (6, Image.Transpose.ROTATE_90),
        (8, Image.Transpose.ROTATE_270),
    ],
)
def test_exif_orientation_is_applied(round_trip, name, orientation, stored):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    pixels = round_trip(create_image().transpose(stored), name, exif=exif.tobytes())
    assert pixels.shape == (32, 48, 3)
    assert pixels[4, 4] == approx(RED, abs=0.06)


def test_transparent_pixels_become_white(round_trip):
    rgba = np.uint8([[[255, 0, 0, 255], [0, 0, 0, 0], [0, 0, 0, 51]]])
    assert round_trip(Image.fromarray(rgba), "a.png")[0] == approx(
        np.array([RED, WHITE, [0.6] * 3])
    )
    indexed = create_image().convert("P")
    assert (
        round_trip(indexed, "a.gif", transparency=indexed.getpixel((0, 0)))[0, 0].tolist() == WHITE
    )
    assert round_trip(Image.new("LA", (1, 1), (0, 0)), "a.png").tolist() == [[1]]


@pytest.mark.parametrize(
    ("values", "name"),
    [
        (np.uint8([[0, 51, 255]]), "a.png"),
        (np.uint16([[0, 13107, 65535]]), "a.png"),
        (np.uint16([[0, 13107, 65535]]), "a.tiff"),
        (np.uint16([[0, 13107, 65535]]), "a.pgm"),
        (np.uint8([[0, 51, 255]]), "a.gif"),
        (np.float32([[0, 0.2, 1]]), "a.tiff"),
    ],
)
def test_grey_of_any_depth_spans_the_range(round_trip, values, name):
    assert round_trip(Image.fromarray(values), name) == approx(np.array([[-1, -0.6, 1]]))


def test_a_colour_profile_is_applied(round_trip):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    assert round_trip(create_image(), "a.png", icc_profile=swapped)[0, 0] == approx(BLUE, abs=0.02)
    assert round_trip(create_image(), "a.png", icc_profile=b"junk")[0, 0].tolist() == RED


def test_size_takes_the_central_square(round_trip):
    pixels = round_trip(create_image(), "a.png", size=16)
    assert pixels.shape == (16, 16, 3)
    assert [*pixels[0, 1], *pixels[0, 6]] == approx(RED + BLUE, abs=0.02)
    assert abs(pixels).max() == 1


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_a_jpeg_decoded_at_a_reduced_scale_matches_the_full_decode(tmp_path, mode):
    blocks = np.random.default_rng(0).integers(256, size=(9, 13, 3), dtype=np.uint8)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(blocks).resize((1301, 903)).convert(mode).save(tmp_path / "a.jpg", exif=exif)
    full = np.round((load_image(tmp_path / "a.jpg") + 1) * 127.5).astype(np.uint8)
    Image.fromarray(full).save(tmp_path / "b.png")
    expected = load_image(tmp_path / "b.png", 24)
    assert load_image(tmp_path / "a.jpg", 24) == approx(expected, abs=0.05)


def test_errors_name_the_file_and_the_cause(round_trip, tmp_path):
    (tmp_path / "notes.jpg").write_text("not a picture")
    with pytest.raises(ValueError, match=r"notes\.jpg: this is not a picture in .*HEIF"):
        load_image(tmp_path / "notes.jpg")
    create_image().save(tmp_path / "cut.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "cut.png").read_bytes()[:70])
    with pytest.raises(ValueError, match="damaged"):
        load_image(tmp_path / "cut.png")
    with pytest.raises(ValueError, match="run from 0 to 300"):
        round_trip(Image.fromarray(np.float32([[0, 300]])), "a.tiff")
    with pytest.raises(ValueError, match="size must be at least 1"):
        round_trip(create_image(), "a.png", size=0)


@pytest.mark.parametrize("side", [12_000, 100_000])
def test_a_huge_picture_is_refused_by_its_header(tmp_path, side):
    (tmp_path / "huge.pgm").write_text(f"P5 {side} {side} 255\n")
    with pytest.raises(ValueError, match=f"limit of {images.MAX_MEGAPIXELS} megapixels"):
        load_image(tmp_path / "huge.pgm")


def test_heic_round_trip_keeps_every_pixel(tmp_path):
    pixels = np.random.default_rng(0).integers(256, size=(32, 48, 3), dtype=np.uint8)
    path = tmp_path / "IMG_0001.HEIC"
    Image.fromarray(pixels).save(path, quality=-1, chroma=444, matrix_coefficients=0)
    assert path.read_bytes()[4:11] == b"ftyphei"
    assert load_image(path) == approx(pixels / 127.5 - 1, abs=1e-6)


@pytest.mark.parametrize("extension", ["png", "tiff", "webp", "heic", "avif"])
def test_grey_with_alpha_has_one_channel(round_trip, extension):
    image = Image.new("LA", (48, 32), (51, 255))
    image.paste((0, 0), (0, 0, 16, 16))
    pixels = round_trip(image, f"a.{extension}")
    assert pixels.shape == (32, 48)
    assert [pixels[4, 4], pixels[28, 44]] == approx([1, -0.6], abs=0.03)


def test_16_bit_grey_png_with_alpha_has_one_channel(tmp_path):
    chunks = [  # Pillow cannot write this mode
        b"IHDR" + struct.pack(">IIBBBBB", 2, 1, 16, 4, 0, 0, 0),
        b"IDAT" + zlib.compress(struct.pack(">B4H", 0, 13107, 65535, 0, 0)),
        b"IEND",
    ]
    content = b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + content)
    assert load_image(tmp_path / "a.png") == approx(np.array([[-0.6, 1]]))


@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_grey_pixels_in_a_colour_file_keep_three_channels(round_trip, mode):
    assert round_trip(Image.new(mode, (2, 2), "black"), "a.png").shape == (2, 2, 3)


def test_load_images_stacks_mixed_files_in_path_order(tmp_path):
    for name in ("b", "__MACOSX", ".thumbnails"):
        (tmp_path / name).mkdir()
    Image.new("RGB", (40, 20), "red").save(tmp_path / "a.JPG")
    Image.new("RGB", (16, 64), "blue").save(tmp_path / "b/1.heic")
    Image.fromarray(np.full((3, 3), 13107, np.uint16)).save(tmp_path / "b/2.png")
    Image.new("RGBA", (9, 9)).save(tmp_path / "без расширения", "PNG")
    skipped = "._a.JPG .DS_Store Thumbs.db desktop.ini labels.csv LICENSE __MACOSX/a.jpg"
    for name in [*skipped.split(), ".thumbnails/a.png"]:
        (tmp_path / name).write_text("metadata")
    stack = load_images(str(tmp_path), 8)
    assert (stack.shape, stack.dtype) == ((4, 8, 8, 3), np.float32)
    assert stack[:, 4, 4] == approx(np.array([RED, BLUE, [-0.6] * 3, WHITE]), abs=0.03)


@pytest.mark.parametrize("extension", ["jpg", "png", "heic", "avif", "webp", "tiff"])
@pytest.mark.parametrize("kept_fraction", [0, 0.95])
def test_load_images_names_a_truncated_file(tmp_path, extension, kept_fraction):
    (tmp_path / "cats").mkdir()
    path = tmp_path / f"cats/a.{extension}"
    Image.effect_mandelbrot((64, 64), (-2, -1, 1, 1), 99).save(path)
    content = path.read_bytes()
    path.write_bytes(content[: int(kept_fraction * len(content))])
    with pytest.raises(ValueError, match=f"^cats/a.{extension}: "):
        load_images(tmp_path, 8)


def test_load_images_rejects_an_empty_or_oversized_stack(tmp_path):
    with pytest.raises(ValueError, match="holds no image"):
        load_images(tmp_path, 8)
    for index in range(6):
        (tmp_path / f"{index}.png").touch()
    with pytest.raises(ValueError, match="pass a smaller size"):
        load_images(tmp_path, images.MAX_SIZE)
