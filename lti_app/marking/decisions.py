"""What a marker's post asks for, and what to show again when it is refused."""

from dataclasses import dataclass

from werkzeug.datastructures import MultiDict

from lti_app.core.form_input import as_typed, read_share
from lti_app.models import Answer, Mark


@dataclass(frozen=True)
class Decision:
    """The marking form, as it was posted."""

    form: MultiDict[str, str]
    # One answer for each wording that was on the screen.
    shown: list[Answer]

    @property
    def included(self) -> list[Answer]:
        return [each for each in self.shown if each.id in self.form.getlist("included", type=int)]

    @property
    def left_out(self) -> list[Answer]:
        return [each for each in self.shown if each not in self.included]

    @property
    def covered(self) -> list[Answer]:
        """The answers to mark."""
        left_alone = self.form.getlist("clashed", type=int) if "rest" in self.form else []
        return [each for each in self.included if each.id not in left_alone]

    @property
    def seen_marks(self) -> dict[int, int | None]:
        return {each.id: self.form.get(f"seen-{each.id}", type=int) for each in self.shown}

    @property
    def comment(self) -> str:
        typed = as_typed(self.form.get("comment", "")).strip()
        theirs = as_typed(self.form.get("their_comment", "")) if "add" in self.form else ""
        return f"{theirs}\n{typed}".strip() if theirs not in typed else typed

    @property
    def ticked(self) -> list[str] | None:
        """The keys of the rubric's items that earn the mark. None if it is a plain number."""
        form = self.form
        # After a clash, the refused mark can be given after all.
        given_again = form.get("share") or form.get("rest")
        is_by_rubric = "by_rubric" in form or (
            "refused_ticks" in form and given_again == form.get("refused")
        )
        return form.getlist("tick") if is_by_rubric else None

    def share(self) -> float:
        """A button carries the share that it showed. Without one, the points were typed."""
        for button in ("share", "by_rubric", "rest", "add"):
            if (share := self.form.get(button, type=float)) is not None:
                return share
        seen_points = self.form.get("seen_points", type=float)
        return read_share(self.form.get("points", ""), self.shown[0].question.points, seen_points)


@dataclass(frozen=True)
class Clash:
    """A decision that was refused because other marks had been given behind the page."""

    share: float
    comment: str
    # The answers that have those marks, and the ticked ones that do not.
    answers: list[Answer]
    rest: list[Answer]
    is_by_rubric: bool

    @property
    def marks(self) -> list[tuple[Mark, list[Answer]]]:
        """Each of those marks once, with the answers that share it."""
        found: dict[int, tuple[Mark, list[Answer]]] = {}
        for answer in self.answers:
            if mark := answer.mark:
                found.setdefault(mark.decision_id, (mark, []))[1].append(answer)
        return list(found.values())


def clash_of(decision: Decision, *, is_new: bool) -> Clash | None:
    """The clash that this post met, or else the one that its page was still showing."""
    form, seen = decision.form, decision.seen_marks
    share = decision.share() if is_new and "add" not in form else form.get("refused", type=float)
    answers = [
        each
        for each in decision.included
        if each.mark
        and (each.mark_id != seen[each.id] or each.id in form.getlist("clashed", type=int))
    ]
    if share is None or not answers:
        return None
    rest = [each for each in decision.included if each not in answers]
    is_by_rubric = decision.ticked is not None if is_new else "refused_ticks" in form
    return Clash(share, as_typed(form.get("comment", "")).strip(), answers, rest, is_by_rubric)
