"""Invented LMS reports, and a teacher who imports them."""

import csv
import io

from sqlalchemy import func, select, update

from lti_app.db.queue import Queue
from lti_app.imports.tasks import import_next
from lti_app.models import Answer, Attempt, Participant, Person, Quiz
from lti_app.practice.visitor import Upload
from lti_app.work import do_due_work
from tests.support.assessing import assess
from tests.support.site import ICE, LEAVES

ADA = ("Acorn", "Ada", "student-1@practice.example")
BEN = ("Bracken", "Ben", "student-2@practice.example")
# In the roster under another address.
CHLOE = ("Clover", "Chloé", "chloe@home.example")
STRANGER = ("Sedge", "Sam", "sam@home.example")

ICE_ONLY = {"chosen-1": True, "reference-1": ICE[1], "points-1": "2", "chosen-2": False}

MOODLE_XML = b"""<quiz>
<question type="essay"><name><text>Rain</text></name><defaultgrade>4</defaultgrade>
  <questiontext><text>Why does it rain?</text></questiontext>
  <graderinfo><text>Vapour condenses.</text></graderinfo></question>
<question type="shortanswer"><name><text>Gas</text></name>
  <questiontext><text>Name the lightest gas.</text></questiontext>
  <answer fraction="100"><text>hydrogen</text></answer>
  <answer fraction="100"><text>H2</text></answer>
  <answer fraction="50"><text>hydro*</text></answer>
  <answer fraction="0"><text>helium</text><feedback><text>Nearly.</text></feedback></answer>
</question>
<question type="matching"><name><text>Snow</text></name></question>
</quiz>"""


def as_csv(rows, delimiter=",", encoding="utf-8-sig"):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(rows)
    return out.getvalue().encode(encoding)


def moodle_rows(*attempts):
    """An attempt is (student, when it was completed or "-", two answers)."""
    header = ["Last name", "First name", "Email address", "Status", "Started", "Completed"]
    header += ["Duration", "Grade/5.00", "Question 1", "Response 1", "Question 2", "Response 2"]
    started = "2 March 2026  1:00 PM"
    return [header] + [
        [*who, "Finished", started, when, "5 mins", "0.00", ICE[0], first, LEAVES[0], second]
        for who, when, first, second in attempts
    ]


def moodle_report(*attempts):
    return as_csv(moodle_rows(*attempts))


def march(day, time="2:07 PM"):
    return f"{day} March 2026  {time}"


def canvas_report(*attempts):
    """An attempt is (name, id, SIS id, number, two answers), where None was not drawn."""
    header = ["name", "id", "sis_id", "section", "section_id", "section_sis_id", "submitted"]
    rows = [[*header, "attempt", f"91: {ICE[0]}", "2.0", f"92: {LEAVES[0]}", "3.0", "score"]]
    for name, canvas_id, sis_id, number, *answers in attempts:
        cells = [cell for text in answers for cell in (("", "") if text is None else (text, "0.0"))]
        when = f"2026-03-0{number} 15:40:02 UTC"
        rows.append([name, canvas_id, sis_id, "A", 7, "", when, number, *cells, "0.0"])
    return as_csv(rows)


class Importer:
    def __init__(self, site):
        self.site = site
        self.placed = site.place_quiz(ICE, LEAVES)
        self.teacher = self.placed.launch("teacher")

    def upload(self, content, name="Heat-responses.csv", path="/imports/answers"):
        self.teacher.visit(path)
        page = self.teacher.submit("Preview", {"file": Upload(name, content)})
        self.work()
        return self.teacher.reload() if page.status == 200 else page

    def run(self, content, fields=None, **options):
        """Upload, confirm and store. Returns the quiz's page of imports."""
        self.upload(content, **options)
        page = self.teacher.submit("Import", fields)
        assert page.status == 200, page
        self.work()
        return self.teacher.reload()

    def work(self):
        """What the workers would do, short of running the grader."""
        do_due_work(Queue.DELIVERY, self.site.database, self.site.settings)
        while import_next(self.site.database):
            pass

    @property
    def quiz_id(self):
        return self.scalar(select(func.max(Quiz.id)))

    def scalar(self, query):
        with self.site.database() as session:
            return session.scalar(query)

    def count(self, model):
        return self.scalar(select(func.count()).select_from(model))

    def answers(self):
        """(student's name, attempt's number, text), in order."""
        query = select(Person.name, Attempt.number, Answer.text).select_from(Answer)
        query = query.join(Attempt).join(Participant).join(Person)
        with self.site.database() as session:
            return sorted(map(tuple, session.execute(query)))

    def grade(self, marks):
        """Assess each waiting answer by its text, or give it none."""
        with self.site.database() as session:
            attempts = session.scalars(select(Attempt))
            verdicts = {
                attempt.id: [None if a.latest else marks.get(a.text, 0) for a in attempt.answers]
                for attempt in attempts
            }
        for attempt_id, each in verdicts.items():
            assess(self.site, attempt_id, *each)

    def release(self, *names):
        with self.site.database() as session:
            query = select(Attempt.id).join(Participant).join(Person)
            ids = session.scalars(query.where(Person.name.in_(names))).all()
        for attempt_id in ids:
            assert self.teacher.send(f"/results/{attempt_id}/release").status == 200
        self.work()
        return self.status()

    def status(self):
        return self.teacher.visit(f"/quizzes/{self.quiz_id}/imports")

    def sent(self):
        """The last score that the LMS accepted for each student."""
        scores = self.site.lms.received_scores()
        return {s.user_id: s.body["scoreGiven"] for s in scores if s.accepted}

    def set_person(self, name, **values):
        with self.site.database.begin() as session:
            session.execute(update(Person).filter_by(name=name).values(**values))
