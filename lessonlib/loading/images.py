"""Load images as phones and editors save them. Pillow is imported on first use."""

import io
import mimetypes
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..validation import Array, as_count
from .files import FilePath, prefix_errors, read_limited

if TYPE_CHECKING:
    from PIL.Image import Image


MAX_MEGABYTES, MAX_MEGAPIXELS, MAX_SIZE = 200, 120, 8192
MAX_STACK_GIGABYTES = 4
DRAFT_SCALE = 4  # decoded pixels per output pixel, at least, along each side
FORMATS = ["JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "GIF", "BMP", "PPM"]
GREY_MODES = {"1", "L", "LA"}
WHITE_BY_DEEP_GREY_MODE = {"I;16": 65535, "I;16B": 65535, "I;16L": 65535, "I": 65535, "F": 1}
SYSTEM_NAME_PREFIXES = (".", "__MACOSX", "@eaDir", "$RECYCLE.BIN")
PNG_COLOUR_TYPE_OFFSET, PNG_GREY_WITH_ALPHA = 25, 4


def load_image(path: FilePath, size: int | None = None) -> Array:
    """An upright image as float32 in [−1, 1]: (H, W, 3) in sRGB, or (H, W) if the file is grey.

    Transparent pixels become white. With `size`, the central square is scaled to size × size.
    """
    if size is not None:
        size = as_count(size, "size", maximum=MAX_SIZE)
    with prefix_errors(path):
        return _load_pixels(path, size)


def load_images(directory: FilePath, size: int) -> Array:
    """All images under `directory`, sorted by path, as float32 of shape (N, size, size, 3).

    Each is read as by `load_image`. Hidden files, system files and non-images are skipped.
    """
    size, root = as_count(size, "size", maximum=MAX_SIZE), Path(directory)
    paths = _find_images(root)
    if not paths:
        raise ValueError(f"{root} holds no image in {', '.join(FORMATS)}")
    if (gigabytes := len(paths) * size**2 * 3 * 4 / 1e9) > MAX_STACK_GIGABYTES:
        raise ValueError(
            f"{len(paths):,} images at size={size} take {gigabytes:.1f} GB, "
            f"above the limit of {MAX_STACK_GIGABYTES} GB: pass a smaller size"
        )
    stack = np.empty((len(paths), size, size, 3), np.float32)
    for index, path in enumerate(paths):
        with prefix_errors(path, root):
            stack[index] = np.atleast_3d(_load_pixels(path, size))
    return stack


def _find_images(directory: Path) -> list[Path]:
    paths = []
    for path in sorted(directory.iterdir(), key=lambda path: path.name):
        if path.name.startswith(SYSTEM_NAME_PREFIXES):
            continue
        if path.is_dir():
            is_cycle = any(path.samefile(parent) for parent in path.absolute().parents)
            paths += [] if is_cycle else _find_images(path)
        elif _is_image(path):
            paths.append(path)
    return paths


def _is_image(path: Path) -> bool:
    """By extension, so that a damaged image is reported and not skipped; otherwise by content."""
    from PIL import Image, UnidentifiedImageError

    formats = _register_formats()
    media_type = mimetypes.guess_file_type(path)[0] or ""
    if Image.EXTENSION.get(path.suffix.lower()) in FORMATS or media_type.startswith("image/"):
        return True
    if media_type or not path.is_file():
        return False
    try:
        Image.open(path, formats=formats).close()
    except UnidentifiedImageError:
        return False
    except (OSError, ValueError, Image.DecompressionBombError):
        pass  # loading reports it, with the file name
    return True


def _register_formats() -> list[str]:
    """Those of FORMATS that this build of Pillow can read."""
    import pillow_heif
    from PIL import Image

    pillow_heif.register_heif_opener()
    Image.init()
    return [name for name in FORMATS if name in Image.OPEN]


def _load_pixels(path: FilePath, size: int | None) -> Array:
    from PIL import ImageOps

    content = read_limited(path, MAX_MEGABYTES)
    image = _decode_image(content, size)
    if white := WHITE_BY_DEEP_GREY_MODE.get(image.mode):
        image = _convert_deep_grey(image, white)
    else:
        image, white = _convert_to_opaque(image, _is_grey(image, content)), 255
    if size is not None:
        image = ImageOps.fit(image, (size, size))
    pixels = np.array(image, dtype=np.float32)
    pixels /= white / 2  # in place: a phone's photograph takes hundreds of megabytes
    pixels -= 1
    return np.clip(pixels, -1, 1, out=pixels)


def _decode_image(content: bytes, size: int | None) -> "Image":
    from PIL import Image, ImageOps, UnidentifiedImageError

    formats = _register_formats()
    too_large = ValueError(f"the picture is larger than the limit of {MAX_MEGAPIXELS} megapixels")
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(content), formats=formats)
            if image.width * image.height > MAX_MEGAPIXELS * 10**6:
                raise too_large
            if size is not None:  # a JPEG decodes much faster at a reduced scale
                image.draft(None, (DRAFT_SCALE * size, DRAFT_SCALE * size))
            ImageOps.exif_transpose(image, in_place=True)
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise ValueError(f"this is not a picture in {', '.join(formats)}") from None
    except (OSError, SyntaxError, EOFError, RuntimeError) as error:
        raise ValueError(f"the picture is damaged: {error}") from None
    return image


def _is_grey(image: "Image", content: bytes) -> bool:
    """By the file's colour mode; by its pixels where the format or decoder has no grey mode."""
    if image.mode in GREY_MODES:
        return True
    if image.format == "PNG" and content[PNG_COLOUR_TYPE_OFFSET] == PNG_GREY_WITH_ALPHA:
        return True  # Pillow decodes 16-bit grey with alpha as RGBA
    is_heif_with_alpha = image.format in ("HEIF", "AVIF") and image.mode == "RGBA"
    if image.mode in ("P", "PA") or image.format == "WEBP" or is_heif_with_alpha:
        red, green, blue, _ = image.convert("RGBA").split()
        return red.tobytes() == green.tobytes() == blue.tobytes()
    return False


def _convert_deep_grey(image: "Image", white: int) -> "Image":
    """16-bit or floating-point grey as opaque float32. Pillow's own conversion would clip it."""
    from PIL import Image

    pixels = np.array(image, dtype=np.float32)
    if not 0 <= pixels.min() <= pixels.max() <= white:
        raise ValueError(
            f"the pixels run from {pixels.min():g} to {pixels.max():g}, not 0..{white}"
        )
    if "transparency" in image.info:
        pixels[pixels == image.info["transparency"]] = white
    return Image.fromarray(pixels)


def _convert_to_opaque(image: "Image", is_grey: bool) -> "Image":
    """8-bit grey or sRGB, composited onto white."""
    from PIL import Image

    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    image.info.pop("transparency", None)
    opaque = image.convert("L") if is_grey else _convert_to_srgb(image)
    if alpha is None:
        return opaque
    return Image.composite(opaque, Image.new(opaque.mode, opaque.size, "white"), alpha)


def _convert_to_srgb(image: "Image") -> "Image":
    """Apply the embedded ICC profile, such as a phone's Display P3 or a printer's CMYK."""
    from PIL import ImageCms

    profile = image.info.get("icc_profile")
    if not profile:
        return image.convert("RGB")
    source = image if image.mode == "CMYK" else image.convert("RGB")
    srgb = ImageCms.createProfile("sRGB")
    try:
        converted = ImageCms.profileToProfile(source, io.BytesIO(profile), srgb, outputMode="RGB")
    except ImageCms.PyCMSError:  # viewers also ignore a profile that does not match the pixels
        converted = None
    return converted or image.convert("RGB")
