"""Canvas's beta and test sites have the live site's ids under another issuer."""

from dataclasses import replace

import pytest
from sqlalchemy import select

from lti_app.models import Platform, Quiz

BETA = "https://canvas.beta.instructure.com"


def become(site, issuer):
    site.lms.configure(issuer=issuer)
    site.trust(replace(site.registration, issuer=issuer))


@pytest.mark.parametrize("issuer", [BETA, "https://canvas.test.instructure.com"])
def test_nothing_advises_or_allows_a_link_to_live_quizzes(site, shortmark, issuer):
    quiz = site.place_quiz()
    site.lms.configure(issuer=issuer)
    assert "kept apart" in quiz.launch("teacher").page.text
    become(site, issuer)
    text = quiz.launch("teacher").page.text
    assert "kept apart" in text
    assert "link the new registration" not in text

    for pair in [(2, 1), (1, 2)]:
        refused = shortmark("platform", "link", *pair)
        assert (refused.exit_code, "beta and test sites" in refused.stderr) == (2, True)
    assert site.place_quiz(title="A trial").launch("student-1").page.status == 200


@pytest.mark.parametrize(("new", "old"), [(2, 1), (1, 2)])
def test_a_link_that_is_already_stored_lets_beta_touch_nothing(site, new, old):
    quiz = site.place_quiz()
    become(site, BETA)
    with site.database.begin() as session:
        session.get(Platform, new).linked_to_id = old
    page = quiz.launch("teacher").page
    assert (page.status, "Use your live Canvas" in page.text) == (403, True)
    with site.database() as session:
        assert session.scalar(select(Quiz.platform_id)) == 1
