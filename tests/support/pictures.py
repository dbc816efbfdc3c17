import io

import requests
from PIL import Image, ImageDraw


def picture(kind="PNG", size=(240, 120), colour="navy", **options):
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).polygon(
        [(10, size[1] - 10), (size[0] - 10, size[1] - 10), (10, 10)], colour
    )
    image.save(out := io.BytesIO(), kind, **options)
    return out.getvalue()


def post_picture(site, teacher, content, description="A right-angled triangle"):
    """As the editor's script would."""
    return requests.post(
        f"{site.url}/l/{teacher.key}/images",
        {"launch_token": teacher.token, "description": description},
        files={"file": ("shape.png", content)},
        headers={"Accept": "application/json"},
        timeout=60,
    )


def add_picture(site, teacher, **options):
    """Returns its Markdown."""
    return post_picture(site, teacher, picture(**options)).json()["markdown"]
