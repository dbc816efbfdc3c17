import pytest

from grader import Question
from grader.text.languages import is_in_another_language, language_of, suggest_language
from grader.text.words import align, character_grams, words_of


@pytest.mark.parametrize(
    ("prompt", "reference", "language"),
    [
        ("Why does ice float?", "It is less dense than water.", "en"),
        ("Name the bacterium.", "Escherichia coli", "en"),
        ("Name these: (a) CsCl (b) BaO", "(a) caesium chloride; (b) barium oxide", "en"),
        ("Solve 3x + 5 = -7.", "x = -4", "en"),
        ("Was ist Osmose?", "Diffusion von Wasser", "de"),
        ("¿Cuál es la capital de Perú?", "Lima", "es"),
        ("水的化学式是什么？", "H2O", "zh"),
        ("Translate: the cat is on the table", "Le chat est sur la table de la cuisine.", "fr"),
        ("Übersetze: Die Katze ist auf dem Tisch.", "The cat is on the table.", "en"),
    ],
)
def test_a_language_is_suggested(prompt, reference, language):
    assert suggest_language(prompt, (reference,)) == language


def test_a_chosen_language_prevails_and_a_bad_tag_is_named():
    assert language_of(Question("Why?", ("Because.",), answer_language="PT-br")) == "pt"
    with pytest.raises(ValueError, match="'German' is not a language tag"):
        language_of(Question("Why?", ("Because.",), answer_language="German"))


@pytest.mark.parametrize(
    ("answer", "language", "is_other"),
    [
        ("because it is lighter than the water around it", "de", True),
        ("weil es leichter ist als das Wasser", "de", False),
        ("weil es leichter ist als das Wasser", "en", True),
        ("it is les dens then watter", "en", False),
        ("Diffusion", "de", False),
        ("karena lebih ringan daripada air di sekitarnya", "ms", False),
        ("because it is lighter than the water around it", "cy", False),
    ],
)
def test_an_answer_in_another_language_is_noticed(answer, language, is_other):
    assert is_in_another_language(answer, language, []) is is_other


def test_words_are_found_in_any_script():
    assert words_of("It's 2 冰块, पानी!") == ["it's", "2", "冰", "块", "पानी"]
    assert character_grams("密度小 ab") == {"密度", "度小", " ab "}


def test_cleaned_words_are_found_among_the_typed_ones():
    typed = words_of("Why is it dense? Well, it is les dense")
    assert align(words_of("well it is less dense"), typed) == {0: 4, 1: 5, 2: 6, 3: 7, 4: 8}
