"""Filling in and reading the student's page."""

from sqlalchemy import select


def _names(page):
    return [box["name"] for box in page.soup.select("textarea")]


def boxes(page):
    """What a browser would show in each text area."""
    return [box.text.removeprefix("\n") for box in page.soup.select("textarea")]


def form_fields(page, *texts):
    hidden = {field["name"]: field["value"] for field in page.soup.select("input[type=hidden]")}
    return hidden | dict(zip(_names(page), texts, strict=False))


def answering(student):
    """A student who comes back lands on their last result, and goes on from there."""
    if "/attempts/" in student.page.url:
        student.follow("Try again")
    return student


def submit(student, *texts):
    answering(student)
    return student.submit("Submit answers", dict(zip(_names(student.page), texts, strict=True)))


def rows(site, model):
    with site.database() as session:
        return session.scalars(select(model).order_by(model.id)).all()
