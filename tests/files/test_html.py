import base64

import pytest
from bs4 import BeautifulSoup

from lti_app.files.html import HtmlReader
from lti_app.prose.rendering import Renderer
from tests.support.pictures import picture

RENDERER = Renderer(lambda key, words: f"<img alt='{words}'>", lambda latex, _: f"⟨{latex}⟩")


def read(html):
    reader = HtmlReader()
    return BeautifulSoup(RENDERER.markdown(reader.markdown(html)), "html.parser"), " ".join(
        reader.notes
    )


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (
            "<p>Is 5 * 3 * 2 the same as __x__\nor `y`?</p>",
            "Is 5 * 3 * 2 the same as __x__ or `y`?",
        ),
        ("<p># one<br>- two<br>3. three<br>&gt; four</p>", "# one\n- two\n3. three\n> four"),
        (r"C:\\host\share &amp;lt; [a](b) $x$", r"C:\\host\share &lt; [a](b) $x$"),
        (
            "3<sup>k-1</sup>, e<sup>x</sup>, 10<sup>-8</sup>, 2<sup>nd</sup>",
            "3^(k-1), e^x, 10⁻⁸, 2nd",
        ),
        ("SO<sub>4</sub><sup>2-</sup>, v<sub>max</sub>, a<sub>n</sub>x", "SO₄²⁻, v_(max), a_(n)x"),
        ('<ol type="A" start="2"><li>x</li><li><p>y</p></li></ol>', "B. x\nC. y"),
        (
            '<ol style="list-style-type: lower-roman"><li>x</li><li value="4">y</li></ol>',
            "i. x\niv. y",
        ),
        ("<ol reversed><li>x</li><li>y</li></ol>", "2. x\n1. y"),
        (r"Is \(a_1 * b_1 &lt; c\)?", "Is ⟨a_1 * b_1 < c⟩?"),
        (
            '<img class="equation_image" data-equation-content="x^2" src="/e">'
            '<span class="hidden-readable"><math><mi>x</mi></math></span>',
            "⟨x^2⟩",
        ),
        ("<math><msqrt><mn>12</mn></msqrt></math>", r"⟨\sqrt{12}⟩"),
        ("{mlang fr}Pourquoi{mlang}{mlang en}Why{mlang} {mlang fr}?{mlang}", "Pourquoi ?"),
        ("<p>if x:<br>&nbsp;&nbsp; &nbsp;go()</p>", "if x:\n\xa0\xa0\xa0\xa0go()"),
        ("<p>if x:</p><p>&nbsp; go()</p>", "if x:\n\xa0\xa0go()"),
        ("<pre>  a = `b`<br>```\n\tc</pre>", "  a = `b`\n```\n\tc"),
        ("2<i>x</i>y and <b>(a)</b>b and <u>[0, 1)</u>", "2xy and (a)b and [0, 1)"),
    ],
)
def test_a_student_sees_what_the_lms_showed(html, text):
    assert read(html)[0].text.strip("\n") == text


def test_emphasis_lists_and_tables_keep_their_shape():
    page, notes = read(
        '<p>It ran <span style="text-decoration: underline;">fast</span>, un<b>believ</b>ably.</p>'
        '<ol start="3"><li>x<ul><li>y</li></ul></li></ol>'
        r"<table><tr><td>a|b</td><td>\(|x|\)</td></tr></table>"
        '<pre class="language-python"><code>pass</code></pre>'
    )
    assert (page.u.text, page.strong.text, notes) == ("fast", "believ", "")
    assert (page.ol["start"], page.select_one("ol ul li").text) == ("3", "y")
    assert [cell.text for cell in page.select("td")] == ["a|b", "⟨|x|⟩"]
    assert page.select_one("pre .code-k").text == "pass"


@pytest.mark.parametrize(
    ("html", "note"),
    [
        ('Which is <span style="color: red">red</span>?', "colours"),
        ("<math><mstack><mn>1</mn></mstack></math>", "could not be read"),
        (r"\(\unknown{x}\)", "cannot be drawn"),
        ('<img src="https://lms.example/a.png">', "'a.png' was left out"),
        ('<img src="data:image/png;base64,AAAA">', "not a PNG"),
        ('<audio src="a.mp3"></audio>', "recording"),
        ('<a href="@@PLUGINFILE@@/a.pdf">Read</a>', "link"),
        ('<table><tr><td colspan="2">a</td></tr></table>', "merged"),
        (
            '<span class="multilang" lang="en">a</span><span class="multilang" lang="de">b</span>',
            "languages",
        ),
    ],
)
def test_what_cannot_be_kept_is_noted(html, note):
    assert note in read(html)[1]


def test_a_pasted_picture_is_kept():
    page, notes = read(
        f'<img alt="A ramp" src="data:image/png;base64,{base64.b64encode(picture()).decode()}">'
    )
    assert (page.img["alt"], notes) == ("A ramp", "")
