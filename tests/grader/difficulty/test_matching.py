from math import log2

import pytest

from grader.difficulty.locating import locate
from grader.difficulty.matching import entity_matching, matching
from grader.difficulty.parsing import Entity
from grader.difficulty.passage import field_of, read_passage

TEXT = "Ada painted yellow bridges, and Bob slept, as Cy did in Rome."
PASSAGE = read_passage(TEXT)
FIELD = field_of(PASSAGE, "Who paints the yellow bridge?", context=1)


def entity(text, label):
    return Entity(TEXT.index(text), TEXT.index(text) + len(text), label)


def test_each_word_counts_the_questions_key_words_around_it():
    assert [at for at, is_match in enumerate(FIELD.matches) if is_match] == [1, 2, 3]
    assert FIELD.counts == [1, 2, 3, 2, 1, 0, 0, 0, 0, 0, 0, 0]


def test_the_metrics_of_an_answer_beside_the_questions_words():
    assert matching(FIELD, range(0, 1)) == {
        "density": 1,
        # Of 12 counts, seven are 0, two are 1, two are 2 and one is 3.
        "entropy": pytest.approx(7 / 12 * log2(12 / 7) + 4 / 12 * log2(6) + log2(12) / 12),
        "proximity": 2,
        "nearest": 1,
        "spread": 1,
        "competing": 12,
        "equivalent": 2,
        "rank": 1 + 3,
        "position": 0,
        "answer_length": 1,
    }


def test_the_metrics_of_answers_that_hold_the_peak_or_lie_far_from_it():
    on = matching(FIELD, range(2, 4))
    assert (on["density"], on["proximity"], on["nearest"], on["rank"]) == ((3 + 2) / 2, 0, 0, 1)
    far = matching(FIELD, range(10, 12))
    assert (far["density"], far["proximity"], far["nearest"]) == (0, 10 - 2, 10 - 3)
    assert (far["rank"], far["equivalent"], far["position"]) == (1 + 5, 7, 10)


def test_with_no_shared_word_every_word_is_a_peak_and_none_is_near():
    found = matching(field_of(PASSAGE, "Why?"), range(5, 6))
    assert (found["spread"], found["nearest"], found["entropy"]) == (12, 12, 0)


def test_an_entity_competes_only_with_entities_of_its_type():
    entities = [*(entity(name, "PERSON") for name in ("Ada", "Bob", "Cy")), entity("Rome", "GPE")]

    def named(start, stop):
        return entity_matching(PASSAGE, FIELD, range(start, stop), entities)

    # Ada has a density of 1; Bob and Cy have 0.
    assert named(0, 1) == {"typed": 1, "competing_ner": 3, "equivalent_ner": 1, "rank_ner": 1}
    assert named(5, 6) == {"typed": 1, "competing_ner": 3, "equivalent_ner": 2, "rank_ner": 2}
    assert named(10, 12)["competing_ner"] == 1
    assert named(2, 4) == named(0, 4) == {"typed": 0}


LAKES = (
    "Pierre Curie saw no ice in 1903. Large ships need deep harbours, and sailors like to stay "
    "close to home. Ice floats because freezing pushes its molecules apart, lowering its density. "
    "The lake first froze in 1903."
)


@pytest.mark.parametrize(
    ("prompt", "references", "expected"),
    [
        ("What do ships need?", ["DEEP  harbours!"], "deep harbours"),
        (
            "Why does ice float?",
            ["Ice floats since the molecules are pushed apart."],
            "pushes its molecules apart",
        ),
        ("What needs harbours?", ["big ships"], "Large ships"),
        ("What do ships need?", ["A crew", "deep harbours"], "deep harbours"),
        ("Who saw no ice?", ["Marie Curie"], None),
        ("Why does ice float?", ["Ice floats thanks to trapped bubbles."], None),
        ("When?", ["190"], None),
        ("Did he see ice?", ["No."], None),
        ("Which sign?", ["&&"], None),
    ],
)
def test_a_reference_is_found_by_its_words_or_not_at_all(prompt, references, expected):
    passage = read_passage(LAKES)
    place = locate(passage, field_of(passage, prompt), prompt, references)
    assert (place and " ".join(passage.words[at].text for at in place.words)) == expected


@pytest.mark.parametrize(
    ("reference", "written"),
    [
        ("1500", "1,500"),
        ("1,500", "1500"),
        ("pounds: 1500", "1,500 pounds"),
        ("coffee", "cof-\nfee"),
        ("molecules", "mole-\r\ncules"),
        ("deep-blue", "deep-\nblue"),
        ("Zoë O’Neil", "Zoe\N{COMBINING DIAERESIS} O'Neil"),
    ],
)
def test_a_reference_is_found_however_a_spreadsheet_or_a_pdf_wrote_it(reference, written):
    passage = read_passage(f"They spoke of {written} all day.")
    place = locate(passage, field_of(passage, "What?"), "What?", [reference])
    first, last = passage.words[place.words[0]], passage.words[place.words[-1]]
    assert passage.text[first.start : last.end] == written


def test_of_two_occurrences_the_one_among_the_questions_words_is_taken():
    passage, prompt = read_passage(LAKES), "When was the lake first frozen?"
    place = locate(passage, field_of(passage, prompt), prompt, ["1903"])
    assert place.words[0] == len(passage.words) - 1
