"""Pictures, checked and encoded afresh so that nothing but their pixels is kept."""

import hashlib
import io
import warnings
from dataclasses import dataclass

from PIL import Image, ImageOps, ImageSequence

from lti_app.files.errors import FileError

MAX_IMAGE_BYTES = 5 * 2**20
MAX_PIXELS = 25_000_000
# Sharp on any screen, and a class need not download a camera's full size.
MAX_SIDE = 2400
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
_TOO_MANY_PIXELS = f"the picture is over the limit of {MAX_PIXELS // 10**6} million pixels"


@dataclass(frozen=True)
class Picture:
    content: bytes
    media_type: str

    @property
    def key(self) -> str:
        return hashlib.sha256(self.content).hexdigest()[:24]

    @property
    def file_name(self) -> str:
        return f"{self.key}.{self.media_type.removeprefix('image/')}"


def read_picture(data: bytes, name: str) -> Picture:
    if len(data) > MAX_IMAGE_BYTES:
        raise FileError(name, f"the picture is over the limit of {MAX_IMAGE_BYTES >> 20} MB")
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(data), formats=_FORMATS)
            # A phone's JPEG can hold a second, hidden picture.
            kind = "JPEG" if image.format == "MPO" else str(image.format)
            frames = _frames(image, kind, name)
        loop = image.info.get("loop")
        picture = _encode(frames, kind, loop)
        if len(picture.content) > MAX_IMAGE_BYTES:
            picture = _encode(frames, "WEBP", loop)
    except FileError:
        raise
    except Image.UnidentifiedImageError:
        raise FileError(name, "this is not a PNG, JPEG, GIF or WebP picture") from None
    except Image.DecompressionBombError:
        raise FileError(name, _TOO_MANY_PIXELS) from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise FileError(name, "the picture is damaged or cut short") from None
    return picture


def _frames(image: Image.Image, kind: str, name: str) -> list[Image.Image]:
    frames, pixels = [], 0
    for each in [image] if kind == "JPEG" else ImageSequence.Iterator(image):
        # Each frame has a cost, however small it is.
        pixels += max(each.width * each.height, 10_000)
        if pixels > MAX_PIXELS:
            raise FileError(name, _TOO_MANY_PIXELS)
        frame = ImageOps.exif_transpose(each)
        if frame.mode.startswith("I"):
            frame = frame.point(lambda grey: grey / 256)  # From 16 bits, which would be clipped.
        frame = frame.convert("RGBA" if frame.has_transparency_data else "RGB")
        frame.thumbnail((MAX_SIDE, MAX_SIDE))
        frame.info = {"duration": each.info.get("duration", 0)}
        frames.append(frame)
    return frames


def _encode(frames: list[Image.Image], kind: str, loop: int | None) -> Picture:
    first, *others = frames
    options: dict[str, object] = {"quality": 90}
    if others:
        durations = [frame.info["duration"] for frame in frames]
        options |= {"save_all": True, "append_images": others, "duration": durations}
        options |= {} if loop is None else {"loop": loop}
        options |= {"disposal": 2} if kind == "GIF" else {}
    first.save(out := io.BytesIO(), kind, **options)
    return Picture(out.getvalue(), f"image/{kind.lower()}")
