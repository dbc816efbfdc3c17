"""The stopping rule alone, on invented graders whose errors are known."""

from random import Random

import pytest

from grader.rehearsal import mean_error
from grader.stopping.entries import Entry
from grader.stopping.plan import MIN_CHECKS, Plan


def entry(number, error=0.1, **more):
    fields = {"question": 0, "attempt": number, "text": str(number), "points": 1, "suggested": 1}
    return Entry(number, expected_error=error, **{**fields, **more})


def checks(count=MIN_CHECKS, given=1, error=0.1):
    done = {"teachers_mark": given, "is_decision": True, "is_check": True}
    return [entry(1000 + number, error, **done) for number in range(count)]


def play(size, tolerance, seed, overconfidence=1):
    """The last plan and its true error. The grader errs so many times as often as it says."""
    random = Random(seed)
    entries = [entry(n, random.choice([0.01, 0.05, 0.1, 0.3]), question=n % 5) for n in range(size)]
    marks = [float(random.random() > overconfidence * each.expected_error) for each in entries]
    while choice := (plan := Plan(entries, tolerance)).choose(random, None):
        row = choice.entry.id
        entries[row] = entries[row]._replace(
            teachers_mark=marks[row], is_decision=True, is_check=choice.is_new_check
        )
    assert plan.is_done
    return plan, mean_error(entries, marks)


@pytest.mark.parametrize("tolerance", [0.1, 0.05, 0.02])
def test_the_bound_holds_although_it_is_read_after_every_mark(tolerance):
    runs = [play(150, tolerance, seed) for seed in range(40)]
    assert sum(error <= tolerance for _, error in runs) >= 36
    assert all(plan.open and plan.bound <= tolerance for plan, _ in runs)


def test_checks_find_out_a_grader_that_is_too_sure_of_itself():
    honest, too_sure = ([play(300, 0.05, seed, times) for seed in range(8)] for times in (1, 3))
    left = [sum(len(plan.open) for plan, _ in runs) for runs in (honest, too_sure)]
    assert left[1] < 0.7 * left[0]
    assert sum(error for _, error in too_sure) / 8 <= 0.05


def test_agreeing_with_a_suggestion_that_was_on_the_screen_proves_nothing():
    rest = [entry(number) for number in range(50)]
    blind = checks(20)
    shown = [each._replace(is_check=False) for each in blind]
    assert Plan(rest + blind, 0.05).bound < Plan(rest + shown, 0.05).bound
    assert Plan(rest + shown, 0.5).bound <= 0.5 and not Plan(rest + shown, 0.5).is_done


def test_the_next_mark_is_the_one_with_most_points_of_error_behind_it():
    def first(*entries):
        return Plan(entries, 0).choose(Random(0), None).entry.id

    assert first(entry(0, 0.2), entry(1, 0.3)) == 1
    assert first(entry(0, 0.2, points=5), entry(1, 0.3)) == 0
    copies = [entry(number, 0.2, text="same") for number in range(4)]
    assert first(entry(9, 0.3), *copies) == 0
    assert first(entry(0, 0.3), entry(1, 0.01, needs_a_person=True)) == 1


def test_no_tolerance_covers_an_answer_that_needs_a_person():
    plan = Plan([*checks(), entry(0), entry(1, needs_a_person=True)], 0.9)
    assert (plan.is_done, plan.marks_left, plan.choose(Random(0), None).entry.id) == (False, 1, 1)


def test_a_small_class_is_to_be_marked_whole_and_a_large_one_is_not():
    small, large = (Plan([entry(n, 0.3 / (1 + n % 9)) for n in range(k)], 0.02) for k in (4, 400))
    assert (small.is_all_to_be_marked, small.marks_left) == (True, 4)
    assert not large.is_all_to_be_marked


def test_a_total_that_could_cross_a_boundary_is_served_before_done():
    def attempt(number, marks):
        return [
            entry(10 * number + q, 0.15, attempt=number, question=q, suggested=mark)
            for q, mark in enumerate(marks)
        ]

    entries = [*checks(), *attempt(1, [1] * 10), *attempt(2, [0] * 10), *attempt(3, [1, 0] * 5)]
    assert Plan(entries, 0.5).is_done
    plan = Plan(entries, 0.5, [0.5])
    assert [each.attempt for each in plan.near_boundaries] == [3]
    # It has just passed, so only a credited answer could change that.
    assert (plan.is_done, plan.choose(Random(0), None).entry.suggested) == (False, 1)
