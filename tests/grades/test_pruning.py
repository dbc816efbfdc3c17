from sqlalchemy import update

from lti_app.core.clock import now
from lti_app.housekeeping import tidy
from lti_app.models import CachedFeatures, Launch
from tests.support.kinds import edit
from tests.support.site import ICE, OFF_TOPIC
from tests.support.students import rows


def keys(site):
    return {row.key for row in rows(site, CachedFeatures)}


def test_an_edit_strands_no_evidence_and_a_mark_loses_none(site):
    quiz = site.place_quiz()
    quiz.submit("student-1", "It is lighter than water.")
    quiz.submit("student-2", OFF_TOPIC)
    site.skip_waiting()
    site.work()
    first = keys(site)
    quiz.launch("teacher").send("/results/answers/1/mark", points="1")
    site.work()
    assert keys(site) >= first

    sizes = []
    for reference in ("Frozen water takes up more room.", "It has a lower density.", ICE[1]):
        before = keys(site)
        edit(quiz, reference=reference)
        site.work()
        assert before - keys(site)
        sizes.append(len(keys(site)))
    assert len(set(sizes)) == 1


def test_evidence_from_earlier_rules_and_old_launches_are_swept_away(site):
    quiz = site.place_quiz()
    quiz.submit("student-1", "It is lighter than water.")
    quiz.submit("student-2", OFF_TOPIC)
    site.work()
    (outdated, *current), (old, *live) = rows(site, CachedFeatures), rows(site, Launch)
    with site.database.begin() as session:
        session.execute(update(CachedFeatures).filter_by(id=outdated.id).values(rules_version=0))
        session.execute(update(Launch).filter_by(id=old.id).values(expires_at=now()))
    tidy(site.database, site.settings)
    assert keys(site) == {row.key for row in current} != set()
    assert [row.id for row in rows(site, Launch)] == [row.id for row in live]
