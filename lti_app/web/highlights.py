from collections.abc import Sequence
from itertools import pairwise

from flask_babel import _
from markupsafe import Markup, escape

from grader.types import Verdict
from lti_app.models import Assessment

Spans = Sequence[Sequence[int]]


def highlighted(text: str, assessment: Assessment | None) -> Markup:
    """An answer with the words that were credited, or found wrong, marked."""
    if assessment is None:
        return escape(text)
    credited, contradicted = (
        [span for each in assessment.findings if each["verdict"] == kind for span in each["spans"]]
        for kind in (Verdict.FOUND, Verdict.CONTRADICTED)
    )
    return with_marks(text, credited, [*contradicted, *(assessment.false_spans or ())])


def with_marks(text: str, credited: Spans, false: Spans) -> Markup:
    spans = [
        (min(start, len(text)), min(end, len(text)), verdict)
        for verdict, each in [(Verdict.FOUND, credited), (Verdict.CONTRADICTED, false)]
        for start, end in each
    ]
    edges = sorted({0, len(text), *(edge for span in spans for edge in span[:2])})
    runs: list[tuple[Verdict | None, str]] = []
    for start, end in pairwise(edges):
        here = {verdict for first, last, verdict in spans if first <= start and end <= last}
        verdict = next((v for v in (Verdict.CONTRADICTED, Verdict.FOUND) if v in here), None)
        earlier = runs.pop()[1] if runs and runs[-1][0] is verdict else ""
        runs.append((verdict, earlier + text[start:end]))

    mark = Markup('<mark class="{}" title="{}">{}</mark>')
    return Markup().join(
        mark.format(verdict.value, _label(verdict), run) if verdict else escape(run)
        for verdict, run in runs
    )


def _label(verdict: Verdict) -> str:
    is_found = verdict is Verdict.FOUND
    return str(_("as expected") if is_found else _("not as expected"))
