"""Puts the grader's remarks into the page's language."""

from collections.abc import Iterable

from flask_babel import gettext
from markupsafe import Markup, escape

from grader.remarks import Remark, Sentence


def plainly(remark: Remark) -> str:
    return str(gettext(remark.sentence.value) % dict(remark.values))


def worded(remarks: Iterable[Remark]) -> Markup:
    """A teacher's words have lines of their own, as they may be in another language."""
    lines = [Markup()]
    for remark in remarks:
        if remark.sentence is Sentence.TEACHERS:
            lines += [escape(str(remark)), Markup()]
        else:
            # A quotation may run right to left, and must not take the sentence with it.
            values = {name: _isolated(value) for name, value in remark.values}
            lines[-1] += " " + escape(gettext(remark.sentence.value)) % values
    return Markup("\n").join(line.strip() for line in lines if line)


def _isolated(value: str | int) -> Markup | int:
    return Markup("<bdi>{}</bdi>").format(value) if isinstance(value, str) else value
