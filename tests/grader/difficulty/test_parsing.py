import pytest

from grader import Question
from grader.difficulty.check import check_question
from grader.difficulty.parsing import Entity, NoParser, parser, pieces, summarise
from grader.difficulty.types import METRICS


def doc(*words):
    """Each word is "text part-of-speech head relation entity"."""
    spacy = pytest.importorskip("spacy")
    texts, parts, heads, relations, entities = map(list, zip(*map(str.split, words), strict=True))
    heads = [int(head) for head in heads]
    return spacy.tokens.Doc(
        spacy.blank("en").vocab, texts, pos=parts, heads=heads, deps=relations, ents=entities
    )


def test_depths_lengths_verb_phrases_and_entities_over_two_pieces():
    first = doc(
        "The DET 2 det O",
        "old ADJ 2 amod O",
        "dog NOUN 4 nsubj O",
        "has AUX 4 aux O",
        "tried VERB 4 ROOT O",
        "to PART 6 aux O",
        "eat VERB 4 xcomp O",
        "my PRON 9 poss O",
        "own ADJ 9 amod O",
        "shoes NOUN 6 dobj O",
        ". PUNCT 4 punct O",
    )
    second = doc("Ada PROPN 1 nsubj B-PERSON", "laughed VERB 1 ROOT O")
    parsed = summarise([first, second])
    assert parsed.metrics == {
        # tried > eat > shoes > my, and laughed > Ada.
        "dependency_depth": (3 + 1) / 2,
        # From "eat" to "shoes". The full stop does not count.
        "longest_dependency": 3,
        # [The old dog [has [tried [to [eat [my [own shoes]]]]]]], and [Ada laughed].
        "tree_depth": (7 + 1) / 2,
        "verb_phrases": len(["tried", "eat", "laughed"]),
    }
    assert parsed.entities == [Entity(len(first.text), len(first.text) + 3, "PERSON")]


@pytest.mark.parametrize("unit", ["One short sentence. ", "word ", "x", " ", "\n"])
def test_pieces_are_short_and_make_up_the_text(unit):
    found = list(pieces(text := "Go. " + unit * 5_000))
    assert "".join(found) == text
    assert all(0 < len(piece) <= 2_000 for piece in found)


def test_with_the_english_model_every_metric_is_measured():
    try:
        parser()
    except NoParser as reason:
        pytest.skip(str(reason))
    passage = "The bridge was opened in 1932. " + "It is long and it is grey. " * 80
    question = Question("When was the tunnel dug?", ("1992",))
    report = check_question(question, passage + "The tunnel was dug in 1992.")
    assert set(report.metrics) == set(METRICS) and not report.left_out
    assert [report.metrics[name] for name in ("typed", "competing_ner", "rank_ner")] == [1, 2, 1]

    alone = check_question(question, "The tunnel was dug in 1992.")
    assert "only_candidate" in [remark.name for remark in alone.remarks]
    assert alone.difficulty < 0.3
    pasted = "The tunnel was dug in 1992.".replace(" ", "\N{NO-BREAK SPACE}")
    assert check_question(question, pasted).metrics == alone.metrics
