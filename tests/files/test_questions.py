import contextlib
import io
import re
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.types import WrongAnswer
from lti_app.files.errors import FileError
from lti_app.files.questions import read_questions
from lti_app.files.questions.types import ImportedQuestion
from lti_app.files.spreadsheet import write_xlsx
from lti_app.prose.escaping import from_plain

MOODLE_XML = """<?xml version="1.0" encoding="UTF-8"?>
<quiz>
<question type="category"><category><text>Plants</text></category></question>
<question type="essay"><name><text>Leaves</text></name>
  <questiontext format="html"><text><![CDATA[<p>Why <i>green</i>, Zoë?</p>]]></text></questiontext>
  <defaultgrade>2.0000000</defaultgrade>
  <graderinfo format="html"><text>&lt;p&gt;Look for reflection.&lt;/p&gt;</text></graderinfo>
</question>
<question type="shortanswer"><name><text>Roots</text></name>
  <questiontext format="plain_text"><text>What goes in <![CDATA[<b>]]>?</text></questiontext>
  <answer fraction="100"><text>water</text></answer>
  <answer fraction="100"><text>H2*</text></answer>
  <answer fraction="50"><text>liquid</text></answer>
  <answer fraction="0"><text>soil</text><feedback><text>It stays put.</text></feedback></answer>
  <answer fraction="0"><text>*</text></answer>
</question>
<question type="matching"><name><text>Petals</text></name></question>
<question type="essay"><name><text>Blank</text></name></question>
</quiz>"""
GIFT = r"""// Plants
$CATEGORY: top/Plants

::Leaves\: colour::[html]<p>Why \{green\}?</p>{####Think of light.}

Roots take up {=water#Yes =H\=O =%0%soil#It stays put.} from below.

::Pick::Which? {=a ~b}

::Sure::Is it? {T}

::Count::How many? {#3}

::Pair::Match. {=a -> b =c -> d}

::Broken::Why? {=a
"""


def qti_item(title, kind, conditions=""):
    fields = "".join(
        f"<qtimetadatafield><fieldlabel>{label}</fieldlabel><fieldentry>{entry}</fieldentry>"
        "</qtimetadatafield>"
        for label, entry in (("question_type", kind), ("points_possible", "2.0"))
    )
    return f"""<item ident="{title}" title="{title}">
      <itemmetadata><qtimetadata>{fields}</qtimetadata></itemmetadata>
      <presentation><material><mattext texttype="text/html">&lt;p&gt;{title}?&lt;/p&gt;</mattext>
      </material></presentation><resprocessing>{conditions}</resprocessing></item>"""


CONDITIONS = """
<respcondition><conditionvar><varequal>soil</varequal></conditionvar></respcondition>
<respcondition><conditionvar><varequal>water</varequal><varequal>H2O</varequal></conditionvar>
<setvar>100</setvar></respcondition>"""
QTI = f"""<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
<assessment ident="q" title="Plants"><section ident="root">
{qti_item("Leaves", "essay_question")}{qti_item("Petals", "matching_question")}
<section ident="g"><selection_ordering><selection><selection_extension>
<points_per_item>5</points_per_item></selection_extension></selection></selection_ordering>
{qti_item("Roots", "short_answer_question", CONDITIONS)}</section>
<section ident="b" title="Seeds"><selection_ordering><selection>
<sourcebank_ref>x</sourcebank_ref></selection></selection_ordering></section>
</section></assessment></questestinterop>"""


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for path, text in members.items():
            archive.writestr(path, text)
    return out.getvalue()


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
def test_moodle_xml_gives_essays_and_short_answers_and_says_what_it_left(encoding):
    found = read_questions(MOODLE_XML.replace("UTF-8", encoding).encode(encoding), "q.xml")
    leaves, roots = found.questions
    assert leaves == ImportedQuestion(
        "Leaves",
        "Why *green*, Zoë?",
        points=2,
        grader_notes="Look for reflection.",
        tags=("Plants",),
    )
    assert (roots.prompt, roots.references) == ("What goes in <b>?", ("water",))
    assert roots.wrong_answers == (WrongAnswer("soil", "It stays put."),)
    assert "wildcard" in roots.notes[0] and "'liquid'" in roots.notes[1]
    assert [item.title for item in found.skipped] == ["Petals", "Blank"]
    assert "matching" in found.skipped[0].reason


@pytest.mark.parametrize("line_end", ["\n", "\r\n", " \n"])
def test_gift_gives_essays_and_short_answers_and_says_what_it_left(line_end):
    found = read_questions(GIFT.replace("\n", line_end).encode(), "q.txt")
    leaves, roots, *others = found.questions
    assert [each.answer_kind for each in others] == ["choice", "choice", "number"]
    assert leaves == ImportedQuestion(
        "Leaves: colour", "Why {green}?", general_feedback="Think of light.", tags=("Plants",)
    )
    assert (roots.prompt, roots.references) == ("Roots take up _____ from below.", ("water", "H=O"))
    assert roots.wrong_answers == (WrongAnswer("soil", "It stays put."),)
    causes = ["matching", "braces"]
    assert all(cause in item.reason for cause, item in zip(causes, found.skipped, strict=True))


@pytest.mark.parametrize(
    "data",
    [QTI.encode(), zipped({"q/q.xml": QTI}), zipped({"q/q.xml": QTI, "non_cc/q.xml.qti": QTI})],
    ids=["bare", "quiz export", "course export"],
)
def test_qti_gives_grouped_questions_their_group_s_points(data):
    found = read_questions(data, "q.zip")
    assert found.title == "Plants"
    assert found.questions == (
        ImportedQuestion("Leaves", "Leaves?", points=2),
        ImportedQuestion("Roots", "Roots?", ("water", "H2O"), 5),
    )
    assert [item.title for item in found.skipped] == ["Petals", "Seeds"]
    assert "question bank" in found.skipped[1].reason


@pytest.mark.parametrize(
    "data",
    [
        b"Question;Reference;Other references;Points\nWhy {x}?;a;b || c;1,5\nWhy {x}?;a;b || c;1,5",
        write_xlsx(
            [
                ["question", "reference", "other_references", "max_score"],
                ["Why {x}?", "a", "b || c", 1.5],
            ]
        ),
    ],
    ids=["csv", "xlsx"],
)
def test_a_table_gives_each_question_once(data):
    assert read_questions(data, "q").questions == (
        ImportedQuestion("", "Why {x}?", ("a", "b", "c"), 1.5),
    )


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'<!DOCTYPE quiz [<!ENTITY a "b">]><quiz>&a;</quiz>', "entities"),
        (b"<quiz>\n<question></quiz>", "line 2"),
        (b"<quiz>" + b"<a>" * 101, "nested too deeply"),
        (b"<quiz/>", "no questions"),
        (b'<?xml version="1.0"?><html/>', "neither"),
        pytest.param(b"a{" + b"=a" * 500_001 + b"}", "500,000 answers", id="too many answers"),
        (b"Dear class,", "not Moodle XML"),
        pytest.param(zipped({"a.xml": "<a/>"}), "no QTI 1.2 questions", id="other zip"),
    ],
)
def test_other_files_are_refused(data, message):
    with pytest.raises(FileError, match=message):
        read_questions(data, "q")


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("an\\:#={}~ é").map(lambda text: f"a{text}a"))
def test_any_escaped_text_survives_gift(text):
    escaped = re.sub(r"[\\:#={}~]", r"\\\g<0>", text)
    [question] = read_questions(f"::{escaped}::{escaped}{{={escaped}}}".encode(), "q").questions
    assert question == ImportedQuestion(text, from_plain(text), (text,))


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.sampled_from([MOODLE_XML, GIFT, QTI]), st.randoms(use_true_random=False))
def test_a_file_with_a_piece_missing_gives_usable_questions_or_a_file_error(text, random):
    start = random.randrange(len(text))
    with contextlib.suppress(FileError):
        found = read_questions((text[:start] + text[start + random.randrange(40) :]).encode(), "q")
        assert all(question.prompt and all(question.references) for question in found.questions)
