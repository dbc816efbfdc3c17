from itertools import pairwise

from markupsafe import Markup, escape

from grader.types import Verdict
from lti_app.models import Assessment

_LABELS = {Verdict.FOUND: "credited", Verdict.CONTRADICTED: "contradicts the expected answer"}


def highlighted(text: str, assessment: Assessment | None) -> Markup:
    """An answer with the words that were credited, or found wrong, marked."""
    spans = [
        (min(start, len(text)), min(end, len(text)), finding["verdict"])
        for finding in (assessment.findings if assessment else [])
        for start, end in finding["spans"]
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
        mark.format(verdict.value, _LABELS[verdict], run) if verdict else escape(run)
        for verdict, run in runs
    )
