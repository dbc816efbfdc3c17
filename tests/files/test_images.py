import io

import pytest
from PIL import Image

from lti_app.files.errors import FileError
from lti_app.files.images import read_picture
from tests.support.pictures import picture


def opened(data):
    return Image.open(io.BytesIO(read_picture(data, "p").content))


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP"])
def test_a_picture_keeps_its_pixels_and_nothing_else(kind):
    kept = read_picture(picture(kind) + b"<script>", "p")
    image = Image.open(io.BytesIO(kept.content))
    assert (image.format, image.size, kept.media_type) == (
        kind,
        (240, 120),
        f"image/{kind.lower()}",
    )
    assert image.convert("RGB").getpixel((20, 100)) == pytest.approx((0, 0, 128), abs=12)
    assert b"<script>" not in kept.content


def test_a_photograph_is_turned_upright_made_smaller_and_loses_its_details():
    exif = Image.Exif()
    exif[274], exif[315] = 6, "Somebody"
    image = opened(picture("JPEG", (4800, 1200), exif=exif))
    assert (image.size, dict(image.getexif())) == ((600, 2400), {})


def test_an_animation_keeps_its_frames():
    second = Image.open(io.BytesIO(picture(colour="red")))
    assert opened(picture("GIF", save_all=True, append_images=[second], duration=200)).n_frames == 2


def huge():
    Image.new("1", (5001, 5000)).save(out := io.BytesIO(), "PNG")
    return out.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"<svg/>", "not a PNG"),
        (lambda: picture("BMP"), "not a PNG"),
        (lambda: picture()[:-200], "damaged"),
        (lambda: picture() + bytes(5 * 2**20), "5 MB"),
        (huge, "25 million"),
    ],
)
def test_other_files_are_refused(make, cause):
    with pytest.raises(FileError, match=cause):
        read_picture(make(), "p")
