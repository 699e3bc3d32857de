"""Pictures, scaled and encoded so that every provider takes them."""

import base64
import io
from typing import IO

from PIL import Image, ImageOps

from hq_core.base.errors import Refused
from hq_core.base.limits import READ_PICTURE_BYTES, READ_PICTURE_PIXELS, READ_PICTURE_SIDE
from workers.sandbox_tools.inside.call import Answer

Image.MAX_IMAGE_PIXELS = None  # `read_picture` has a bound of its own, with a clearer message.


def read_picture(path: str, file: IO[bytes] | None = None) -> Answer:
    try:
        with Image.open(file or path) as original:
            width, height = original.size
            original.draft(None, (READ_PICTURE_SIDE, READ_PICTURE_SIDE))
            if original.width * original.height > READ_PICTURE_PIXELS:
                raise Refused(f"{path} is too large to open, at {width}×{height} pixels.")
            picture = _fitted(original)
    except (OSError, SyntaxError, ValueError) as failure:
        raise Refused(f"{path} is a damaged picture ({failure}).") from None
    text = f"{path}, {width}×{height}"
    if picture.size != (width, height):
        text += f", shown at {picture.width}×{picture.height}"
    return Answer(text, pictures=[encoded(picture)])


def encoded(picture: Image.Image) -> tuple[str, str]:
    """PNG keeps small print sharp, and JPEG keeps a photograph small."""
    kind, saved = "png", io.BytesIO()
    picture.save(saved, kind, compress_level=3)
    quality = 85
    while saved.tell() > READ_PICTURE_BYTES and quality > 0:
        kind, saved = "jpeg", io.BytesIO()
        picture.save(saved, kind, quality=quality)
        quality -= 20
    return f"image/{kind}", base64.b64encode(saved.getvalue()).decode()


def _fitted(picture: Image.Image) -> Image.Image:
    ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode.startswith("I;16"):
        picture = picture.convert("I").point(lambda level: level / 256)
    if picture.mode != (mode := "RGBA" if picture.has_transparency_data else "RGB"):
        picture = picture.convert(mode)
    picture.thumbnail((READ_PICTURE_SIDE, READ_PICTURE_SIDE))
    # On light grey, both a black and a white drawing can be seen.
    flat = Image.new("RGB", picture.size, "lightgrey")
    flat.paste(picture, mask=picture if picture.mode == "RGBA" else None)
    return flat
