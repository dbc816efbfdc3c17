from grader.types import Reason
from lti_app.grades.learning import learn_next, request_learning
from lti_app.models import Question, ReleasePolicy
from tests.support.assessing import answers_of, assess
from tests.support.site import ICE
from tests.support.staff import delivery_of

FRENCH = "La glace flotte parce qu'elle est moins dense que l'eau liquide."


def test_when_sure_follows_the_doubts_of_an_assessment_that_is_not_applied(site):
    quiz = site.place_quiz(release=ReleasePolicy.WHEN_SURE)
    cleared = assess(site, quiz.submit("student-1", ICE[1]), 0)
    assess(site, cleared, Reason.UNSURE, model="second")
    doubted = assess(site, quiz.submit("student-2", FRENCH), 1)
    attempts = [cleared, doubted]
    assert [delivery_of(site, each).state for each in attempts] == ["withdrawn", "waiting"]

    with site.database.begin() as session:
        request_learning(session, session.get(Question, 1))
    learn_next(site.database)
    assert [bool(answers_of(site, each)[0].latest.reasons) for each in attempts] == [False, True]
    assert [delivery_of(site, each).state for each in attempts] == ["waiting", "withdrawn"]
