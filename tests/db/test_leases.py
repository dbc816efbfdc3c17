from datetime import timedelta

import pytest
from sqlalchemy import event, update

from lti_app.core.clock import now
from lti_app.db.leases import LeaseLost
from lti_app.grades.grading import ANSWERS
from lti_app.models import Answer


@pytest.fixture
def database(site):
    quiz = site.place_quiz()
    quiz.submit("student-1", "It is light.")
    quiz.submit("student-2", "It is cold.")
    return site.database


def claim(database, *conditions):
    with database() as session:
        lease = ANSWERS.claim_next(session, *conditions)
        session.commit()
    return lease


def test_a_lapsed_lease_passes_on_for_longer_and_its_first_holder_can_change_nothing(database):
    first = claim(database)
    assert (first.row_id, claim(database).row_id, claim(database)) == (1, 2, None)
    with database.begin() as session:
        session.execute(update(Answer).values(grading_due_at=now()))
    second = claim(database, Answer.id == 1)
    assert second.row.grading_tries == 2
    assert second.until - first.until >= ANSWERS.duration

    with database.begin() as session:
        assert not first.release(session, text="Changed")
        with pytest.raises(LeaseLost):
            first.renew(session)
        second.renew(session)
        later = now() + timedelta(hours=1)
        assert second.release(session, later)
        answer = session.get(Answer, 1)
        assert (answer.text, answer.grading_due_at) == ("It is light.", later)


def test_a_worker_that_loses_the_race_for_a_row_takes_the_next(database):
    rivals = []
    with database() as session:

        @event.listens_for(session, "do_orm_execute")
        def get_there_first(execution):
            if execution.is_update and not rivals:
                rivals.append(claim(database))

        assert (ANSWERS.claim_next(session).row_id, rivals[0].row_id) == (2, 1)
