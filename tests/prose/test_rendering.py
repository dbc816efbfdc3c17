import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from lti_app.prose.escaping import from_plain
from lti_app.prose.rendering import Renderer
from lti_app.prose.syntax import image_markdown, in_words

KEY = "ab" * 12
RENDERER = Renderer(lambda key, description: f"<img src='{key}'>")


def shown(markdown):
    return BeautifulSoup(RENDERER.markdown(markdown), "html.parser")


@pytest.mark.parametrize(
    "formula",
    [
        r"\(\frac{3}{4}\)",
        r"\[\frac34\]",
        "$$\n\\frac{3}{4}\n$$",
        r"$\frac{3}{4}$",
        r"**\(\frac34\)**",
    ],
)
def test_latex_becomes_mathml(formula):
    assert [each.text for each in shown(f"Is {formula} small?").select("math mfrac mn")] == [
        "3",
        "4",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Pens cost $5 and $10.",
        "From $5 to 10$ each",
        "Is $HOME/$USER a path?",
        "What does =$A$1+$B$2 do?",
        "If $a=$b, what is $c?",
        "What is 2*3*4, or (a+b)*c*(d)?",
        "Is 2**3**2 512?",
        "What does <u>this</u> do?",
    ],
)
def test_text_that_only_looks_like_markup_is_shown_as_typed(text):
    page = shown(text)
    assert (page.text.strip(), page.p.find_all()) == (text, [])


@pytest.mark.parametrize("latex", [r"\frac{1", "x^", r"\ce{H2O}", r"\def\a{\a\a}\a"])
def test_a_formula_that_cannot_be_drawn_is_shown_as_its_latex(latex):
    assert shown(rf"\({latex}\)").code.text == latex


def test_a_formula_or_a_picture_brings_no_markup_and_loads_nothing_from_elsewhere():
    page = shown(
        r"\(\text{<script>x</script>} \href{javascript:x}{y} \style{color:red}{z} a<b\)"
        " ![cat](https://pets.example/cat.png)"
    )
    assert not page.select("script, img, [style], math [href]")
    assert "<script>x</script>" in page.math.text
    assert page.a["href"] == "https://pets.example/cat.png"


def test_tables_code_underlining_and_pictures_are_drawn():
    image = image_markdown(KEY, "A [square] *cell*")
    page = shown(f"|a|b|\n|-|-|\n|{image}|[*so*]{{.underline}}|\n\n```python\nif x < 1: pass\n```")
    assert (page.td.img["src"], page.select_one("td u em").text) == (KEY, "so")
    assert (page.select_one(".code-k").text, page.pre.text) == ("if", "if x < 1: pass\n")
    assert in_words(f"{image} [so]{{.underline}}") == "[image: A [square] *cell*] so"


def test_an_option_draws_only_its_formulas():
    assert RENDERER.plain(r"*<b>* \(a<b\)").startswith("*&lt;b&gt;* <math")


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(
    st.lists(st.sampled_from([*"ab1 \n*_`#>-+=.)[]!|~<&;:\\$", "    ", "](", "&amp;", "{.bold}"]))
)
def test_any_plain_text_is_shown_as_it_is(parts):
    text = "".join(parts)
    if not any(opening in text for opening in (r"\(", r"\[", "$$")):
        page = shown(from_plain(text))
        assert page.text.split() == text.split()
        assert {each.name for each in page.find_all()} <= {"p", "br"}
