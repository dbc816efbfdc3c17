"""Running a state machine, the same way each time."""

from unittest.mock import patch

from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from lti_app.attempts import submitting


def play(make_machine, examples):
    with patch.object(submitting, "MAX_SUBMISSIONS_A_MINUTE", 1000):
        run_state_machine_as_test(
            make_machine,
            settings=settings(
                max_examples=examples,
                stateful_step_count=30,
                derandomize=True,
                database=None,
                deadline=None,
                phases=[Phase.generate],
                suppress_health_check=list(HealthCheck),
            ),
        )


def pick(things, place):
    return things[place % len(things)]
