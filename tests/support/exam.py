"""A timed, shuffled exam with a rubric, a second reader and a pool of three answer kinds."""

from sqlalchemy import select

from grader.kind_settings import ChoiceSettings, ExactSettings, NumberSettings, Option
from lti_app.models import Attempt, Quiz, Terms
from lti_app.quizzes.pools import set_pool
from lti_app.quizzes.values import stored_kind
from tests.marking import rubrics
from tests.support.site import ICE, OFF_TOPIC
from tests.support.staff import actor
from tests.support.students import form_fields

MINUTES = 20
_GASES = ChoiceSettings(options=(Option("Neon"), Option("Oxygen"), Option("Chlorine")))
POOL = [
    ("At what temperature does ethanol boil?", "78 °C", 3, NumberSettings()),
    ("What is the past tense of go?", "went", 3, ExactSettings()),
    ("Which of them is a noble gas?", "Neon", 3, _GASES),
]
# For each question in order, a right answer and a wrong one.
TEXTS = [(ICE[1], OFF_TOPIC), ("78.0 °C", "87 °C"), ("Went", "goed"), ("Neon", "Oxygen")]


def place_exam(site, name="Exam", **settings):
    """The name is in its prompts, so that marks do not travel between exams."""
    pool = [(*each, {"answer_kind": stored_kind(kind)}) for *each, kind in POOL]
    quiz = site.place_quiz(
        *[(f"{name}: {prompt}", *rest) for prompt, *rest in (rubrics.QUESTION, *pool)],
        terms=Terms(minutes=MINUTES),
        shuffles_questions=True,
        shuffles_options=True,
        uses_second_reader=True,
        **settings,
    )
    with site.database.begin() as session:
        row = session.get(Quiz, quiz.id)
        quiz.question_ids = [question.id for question in row.questions]
        set_pool(session, actor(session), row, "Facts", 2, quiz.question_ids[1:])
    site.lms.update_activity(quiz.activity.id, points=4 + 2 * 3)
    return quiz


class Candidate:
    """A student at the exam's page, who remembers what Shortmark said that it had kept."""

    def __init__(self, quiz, student_id):
        self.quiz, self.id, self.user = quiz, student_id, quiz.launch(student_id)
        self.person_id = quiz.site.person_id(self.user)
        # Texts by question id: of the attempt in hand, if there is one, and of those before it.
        self.kept, self.handed_in = None, []
        self._edits = 0

    def open(self):
        """Start an attempt, or come back to the one in hand."""
        self.page = self.user.visit(f"/quizzes/{self.quiz.id}/take")
        if self.kept is None:
            self.page = self.user.submit("Start")
        fields = self.page.soup.select("[name^=answer-]")
        drawn = dict.fromkeys((int(each["name"].removeprefix("answer-")) for each in fields), "")
        self.kept = self.kept or drawn
        assert list(drawn) == list(self.kept), "the draw has changed"
        assert (len(drawn), self.quiz.question_ids[0] in drawn) == (3, True)

    def _post(self, action, are_right):
        texts = dict(zip(self.quiz.question_ids, TEXTS, strict=True))
        typed = {
            key: texts[key][not right] for key, right in zip(self.kept, are_right, strict=True)
        }
        self._edits += 1
        fields = form_fields(self.page) | {f"answer-{key}": text for key, text in typed.items()}
        url = f"{self.quiz.site.url}/l/{self.user.key}/quizzes/{self.quiz.id}/{action}"
        fields["edits"] = self._edits
        reply = self.user.session.post(url, fields, timeout=60, allow_redirects=False)
        if reply.ok:
            self.kept = typed
        return reply.ok

    def type(self, are_right):
        return self._post("draft", are_right)

    def submit(self, are_right):
        if is_taken := self._post("take", are_right):
            self.stop()
        return is_taken

    def stop(self):
        if self.kept:
            self.handed_in.append(self.kept)
        self.kept = None

    def attempts(self, session):
        theirs = Attempt.participant.has(quiz_id=self.quiz.id, student_id=self.person_id)
        return session.scalars(select(Attempt).where(theirs).order_by(Attempt.number)).all()

    def stored_attempts(self, session):
        """Having checked that they are what was handed in, each once."""
        attempts = self.attempts(session)
        texts = [{a.question_id: a.text for a in each.answers} for each in attempts]
        assert texts == self.handed_in
        return attempts

    def check(self, session):
        """What was acknowledged is stored once, with a grade. Returns each attempt's points."""
        attempts = self.stored_attempts(session)
        for answer in (answer for attempt in attempts for answer in attempt.answers):
            assert answer.grade is not None
            if answer.wording.kind.is_final and not answer.mark:
                right = {"78 °C": "78.0 °C", "went": "Went"}
                reference = answer.question.wording.references[0]
                assert answer.grade == (answer.text == right.get(reference, reference))
        return [sum(a.grade * a.question.points for a in each.answers) for each in attempts]
