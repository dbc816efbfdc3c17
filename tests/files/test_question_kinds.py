"""Each type of question, read from each LMS's file and marked as the LMS would."""

import base64

import pytest

from grader import Grader, Question
from grader.kind_settings import from_json
from lti_app.files.archive import zipped
from lti_app.files.errors import FileError
from lti_app.files.questions import read_questions
from tests.support.pictures import picture


def moodle(kind, body="", text="Which?"):
    prompt = f'<questiontext format="html"><text><![CDATA[{text}]]></text></questiontext>'
    return f'<quiz><question type="{kind}">{prompt}{body}</question></quiz>'


def answers(*pairs, more=""):
    return "".join(
        f'<answer fraction="{f}"><text>{text}</text>{more}</answer>' for text, f in pairs
    )


def item(kind="", response="", test="", text="Which?", ident="i", **fields):
    listed = "".join(
        f"<qtimetadatafield><fieldlabel>{name}</fieldlabel>"
        f"<fieldentry>{entry}</fieldentry></qtimetadatafield>"
        for name, entry in {"question_type": kind, **fields}.items()
    )
    return f"""<item ident="{ident}">
    <itemmetadata><qtimetadata>{listed}</qtimetadata></itemmetadata>
    <presentation><material><mattext texttype="text/html"><![CDATA[{text}]]></mattext></material>
    {response}</presentation><resprocessing><respcondition><conditionvar>{test}</conditionvar>
    <setvar>100</setvar></respcondition></resprocessing></item>"""


def qti(*items, owner="assessment", ident="q"):
    return f'<questestinterop><{owner} ident="{ident}">{"".join(items)}</{owner}></questestinterop>'


def labels(*texts, blank=""):
    each = (
        f'<response_label ident="{n}"><material><mattext>{t}</mattext></material></response_label>'
        for n, t in enumerate(texts)
    )
    named = f"<material><mattext>{blank}</mattext></material>"
    return f"<response_lid>{named}<render_choice>{''.join(each)}</render_choice></response_lid>"


UNITS = "<units><unit><unit_name>m/s</unit_name></unit></units>"
TOLERANCE = "<tolerance>0.2</tolerance>"
IS_0, IS_1, IS_2 = (f"<varequal>{n}</varequal>" for n in range(3))


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        (
            moodle("numerical", answers(("9.8", 100), ("*", 0), more=TOLERANCE) + UNITS),
            {"10": 1, "9.7 m/s": 1, "10.1": 0},
        ),
        (moodle("numerical", answers(("-1.0E-5", 100))), {"-0.00001": 1, "0.00001": 0}),
        (
            moodle("multichoice", answers(("tin", 0), ("a", 100), ("b", 0))),
            {"a": 1, "tin": 0, "b": 0},
        ),
        (
            moodle(
                "multichoice", "<single>false</single>" + answers(("x", 50), ("y", 50), ("z", -50))
            ),
            {"x\ny": 1, "x": 0.5},
        ),
        (moodle("truefalse", answers(("true", 0), ("false", 100))), {"False": 1, "True": 0}),
        (moodle("shortanswer", "<usecase>1</usecase>" + answers(("Co", 100))), {"Co": 1, "CO": 0}),
        (moodle("cloze", text="It is {2:SAC:=Co#Yes~%0%CO} here."), {"Co": 1, "CO": 0}),
        (moodle("cloze", text="It is {1:NUMERICAL:=23.8:0.1}."), {"23.9": 1, "24": 0}),
        (moodle("cloze", text="It is {:MC:hot~=cold}."), {"cold": 1, "hot": 0}),
        (
            moodle(
                "gapselect",
                "<selectoption><text>hot</text></selectoption><selectoption><text>cold</text></selectoption>",
                "It is [[2]].",
            ),
            {"cold": 1, "hot": 0},
        ),
        ("How many? {#=5:1 =%0%50#No}", {"6": 1, "7": 0}),
        ("How many? {#-5..-2}", {"-3": 1, "3": 0}),
        ("Which? {~tin#No =lead}", {"lead": 1, "tin": 0}),
        ("Which? {~%50%x ~%50%y ~%-50%z}", {"x\ny": 1, "y": 0.5}),
        ("Is it? {F#No#Yes}", {"False": 1, "True": 0}),
        (
            qti(
                item(
                    "numerical_question",
                    test="<or><varequal>4.0</varequal><and><vargte>3.5</vargte><varlte>4.5</varlte></and></or>",
                )
            ),
            {"4.5": 1, "4.6": 0},
        ),
        (qti(item("multiple_choice_question", labels("tin", "lead"), IS_1)), {"lead": 1, "tin": 0}),
        (qti(item("true_false_question", labels("True", "False"), IS_0)), {"True": 1, "False": 0}),
        (
            qti(
                item(
                    "multiple_answers_question",
                    labels("x", "y", "z"),
                    f"<and>{IS_0}<not>{IS_1}</not>{IS_2}</and>",
                )
            ),
            {"x\nz": 1, "y": 0},
        ),
        (
            qti(
                item(
                    "multiple_dropdowns_question",
                    labels("hot", "cold", blank="t"),
                    IS_1,
                    "It is [t].",
                )
            ),
            {"cold": 1, "hot": 0},
        ),
        (qti(item("", labels("tin", "lead"), IS_1)), {"lead": 1, "tin": 0}),
    ],
    ids=range(21),
)
def test_an_imported_question_is_marked_as_its_lms_marks_it(text, marks):
    [found] = read_questions(text.encode(), "q").questions
    assert not set("{[") & set(found.prompt)
    question = Question(found.prompt, found.references, answer_kind=from_json(found.kind_settings))
    assert (
        dict(
            zip(marks, (each.mark for each in Grader().assess(question, list(marks))), strict=True)
        )
        == marks
    )


@pytest.mark.parametrize(
    ("text", "references", "kept"),
    [
        (
            moodle(
                "pmatch", "<modelanswer>It melts.</modelanswer>" + answers(("match(melt*)", 100))
            ),
            ("It melts.",),
            "",
        ),
        (
            moodle("aitext", "<aiprompt>Be kind.</aiprompt><markscheme>One for heat.</markscheme>"),
            (),
            "One for heat.",
        ),
        (
            moodle(
                "essayautograde",
                "<responsesample><text>It melts.</text></responsesample>"
                '<answers><targetphrase percent="50">melt</targetphrase></answers>',
            ),
            ("It melts.",),
            "melt (50%)",
        ),
        (
            qti(
                item(
                    "fill_in_multiple_blanks_question",
                    labels("ice", "snow", blank="b"),
                    IS_0,
                    "It is [b].",
                )
            ),
            ("ice", "snow"),
            "",
        ),
        (qti(item("", "<response_str><render_fib/></response_str>")), (), ""),
    ],
    ids=range(5),
)
def test_a_written_question_keeps_its_model_answer_and_its_notes(text, references, kept):
    [found] = read_questions(text.encode(), "q").questions
    assert found.references == references
    assert kept in found.grader_notes


def test_part_marks_for_an_option_are_noted_and_several_blanks_are_skipped():
    [found] = read_questions(
        moodle("multichoice", answers(("x", 100), ("y", 50))).encode(), "q"
    ).questions
    assert (found.references, "part marks" in found.notes[0]) == (("x",), True)
    [skipped] = read_questions(moodle("cloze", text="{1:SA:=a} {1:SA:=b}").encode(), "q").skipped
    assert "more than one blank" in skipped.reason


def test_pictures_come_from_either_lms():
    file = f'<file name="a ramp.png" path="/">{base64.b64encode(picture()).decode()}</file>'
    xml = moodle("essay", file, '<img src="@@PLUGINFILE@@/a%20ramp.png?time=1" alt="Ramp">')
    canvas = qti(
        item("essay_question", text='<img src="$IMS-CC-FILEBASE$/Media/a%20ramp.png" alt="Ramp">')
    )
    package = zipped({"q.xml": canvas.encode(), "web_resources/Media/a ramp.png": picture()})
    for data in (xml.encode(), package):
        found = read_questions(data, "q")
        [key] = found.pictures
        assert (found.questions[0].prompt, found.questions[0].notes) == (
            f"![Ramp](image:{key})",
            (),
        )


def test_a_course_export_gives_each_question_once_with_its_passage_and_its_pool():
    stimulus = item("text_only_question", text="The tide turned.", ident="s")
    asked = item(
        "essay_question",
        text="When?",
        points_possible=4,
        parent_stimulus_item_ident="s",
        assessment_question_identifierref="b1",
    )
    group = """<section title="Tides"><selection_ordering><selection>
    <sourcebank_ref>bank</sourcebank_ref>
    <selection_number>1</selection_number></selection></selection_ordering></section>"""
    when, why, how = (
        item("essay_question", text=text, ident=f"b{n}")
        for n, text in enumerate(["When?", "Why?", "How?"], 1)
    )
    files = {
        "q/assessment_qti.xml": qti(item(text="When?", ident="b1", cc_profile="cc.essay.v0p1")),
        "non_cc/a.xml.qti": qti(when, owner="objectbank", ident="unfiled"),
        "non_cc/bank.xml.qti": qti(why, how, owner="objectbank", ident="bank"),
        "non_cc/q.xml.qti": qti(stimulus, asked, group),
    }
    found = read_questions(zipped({path: text.encode() for path, text in files.items()}), "q")
    assert [(q.prompt, q.points, q.passage, q.pool, q.draws) for q in found.questions] == [
        ("When?", 4, "The tide turned.", "", 0),
        ("Why?", None, "", "Tides", 1),
        ("How?", None, "", "Tides", 1),
    ]
    assert not found.skipped


@pytest.mark.parametrize("start", ["", "<?draw fast?>\n"])
def test_xml_of_another_kind_is_not_taken_for_gift(start):
    with pytest.raises(FileError, match="neither Moodle XML nor QTI"):
        read_questions(f"{start}<page>\n<p>x^{{2}}</p>\n</page>".encode(), "q.xml")
