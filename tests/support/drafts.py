"""Saving drafts, and what happens to a quiz while students have them."""

from dataclasses import replace
from datetime import timedelta

import requests
from sqlalchemy import select, update

from lti_app.attempts.collecting import submit_due_drafts
from lti_app.core.clock import now
from lti_app.models import Answer, Attempt, Draft, Participant, Quiz, Wording
from tests.support.students import form_fields, rows


def save(page, *texts, edits=1):
    """Save as the page's script would."""
    url = page.url.replace("/take", "/draft")
    fields = form_fields(page, *texts) | {"edits": edits}
    return requests.post(url, fields, headers={"Accept": "application/json"}, timeout=60)


def sweep(site):
    while submit_due_drafts(site.database):
        pass
    return [answer.text for answer in rows(site, Answer)]


def lock(quiz, at=None):
    """Move the lock date, by default to this moment."""
    with quiz.site.database.begin() as session:
        row = session.get(Quiz, quiz.id)
        row.terms = replace(row.terms, locks_at=at or now())


def reword(quiz, prompt, **more):
    """Edit the first question."""
    with quiz.site.database.begin() as session:
        question = session.get(Quiz, quiz.id).questions[0]
        references = question.wording.references
        question.wordings.append(Wording(prompt=prompt, references=references, **more))


def pass_minutes(site, minutes):
    """For every clock and draft, as if so much time had gone by."""
    with site.database.begin() as session:
        for model, names in [
            (Participant, ("started_at", "stopped_at")),
            (Draft, ("due_at", "saved_at")),
            (Attempt, ("submitted_at",)),
        ]:
            for row in session.scalars(select(model)).all():
                times = {
                    n: time - timedelta(minutes=minutes) for n in names if (time := getattr(row, n))
                }
                if times:
                    session.execute(update(model).filter_by(id=row.id).values(times))
