"""A question of four points with two ideas and two known mistakes."""

from grader.types import Finding, Verdict
from lti_app.models.quizzes import key_of
from tests.marking.classes import UNSURE, Said
from tests.support.site import ICE

IDEAS = [
    {"text": "Ice is less dense than water", "share": 0.5, "hint": "Compare the two."},
    {"text": "Hydrogen bonds hold its molecules apart", "share": 0.5, "hint": "Say why."},
]
MISTAKES = [
    {"text": "Ice has air in it", "feedback": "Clear ice floats too.", "penalty": 0.25},
    {"text": "Cold things rise", "feedback": "Cold water sinks.", "cap": 0.25},
]
QUESTION = (*ICE[:2], 4, {"ideas": IDEAS, "wrong_answers": MISTAKES})
DENSE, BONDS, AIR, COLD = map(key_of, IDEAS + MISTAKES)


def half_right(text, **more):
    """The grader has found the first idea."""
    findings = Finding(IDEAS[0]["text"], Verdict.FOUND), Finding(IDEAS[1]["text"], Verdict.MISSING)
    return Said(text, 0.5, UNSURE, findings=findings, **more)


def tick(marker, keys, share, **fields):
    """Post the ticks, with the total that the page's script would show for them."""
    [form] = marker.page.soup.select("form#marking")
    kept = [each for each in form.select("[type=hidden], [checked]") if each["name"] != "tick"]
    posted = {each["name"]: each.get("value", "") for each in kept}
    return marker.post(form["action"], posted | {"tick": keys, "by_rubric": str(share), **fields})
