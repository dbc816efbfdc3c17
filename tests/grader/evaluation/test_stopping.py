import pytest

from grader import Grader, Question
from grader.evaluation import groups
from grader.evaluation.stopping import at_random, by_the_queue, until_unflagged
from grader.rehearsal import Script, Simulation
from tests.support.marked_file import ROWS

SCRIPTS = [Script(Question(prompt, (reference,)), text) for prompt, reference, _, text, _ in ROWS]
MARKS = [score / points for _, _, points, _, score in ROWS]


@pytest.mark.parametrize("play", [by_the_queue, at_random, until_unflagged])
def test_each_order_reports_the_marks_that_it_took_and_the_error_that_it_left(play):
    simulation = Simulation(Grader(), SCRIPTS, MARKS.__getitem__)
    assert list(simulation.read()) == [15, 30]
    loose, tight = play(simulation, MARKS, [0.3, 0.1])
    assert 0 < loose.marked <= tight.marked == len(set(simulation.asked)) / 30 < 1
    left = [abs(each.suggested - MARKS[each.id]) for each in simulation.entries if each.is_open]
    assert tight.error == pytest.approx(sum(left) / 30)


def test_groups_are_counted_by_their_members_true_marks():
    assert groups._figures([[1, 1, 0], [0.5, 0.5], [1]]) == ["50%", "1 of 2", "20%"]
    assert groups._figures([[1], [0]]) == ["0%", None, None]
