import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.text.html import html_to_text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>One\n two&nbsp;</p>\n<p>th<b>ree</b><br>four</p>", "One two\nthree\nfour"),
        ("<ul><li>a</li><li>b</li></ul>", "a\nb"),
        ("H<sub>2</sub>O, 10<sup>3</sup>", "H2O, 10^3"),
        ("1 < 2 and &lt;p&gt; &amp;amp;", "1 < 2 and <p> &amp;"),
        ("<style>p {}</style><!-- a > b --><script>x()</script>seen", "seen"),
        ('<img alt="x > 2" src="a.png"><img src="b.png">', "[image: x > 2][image]"),
        ("<pre>if a:\n    b</pre>", "if a:\n    b"),
        ("<table><tr><td>a</td><td>b</td></tr></table>", "a b"),
        pytest.param("&#" + "9" * 5000 + ";", "\ufffd", id="overlong reference"),
    ],
)
def test_html_becomes_what_a_reader_would_see(markup, text):
    assert html_to_text(markup) == text


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("ap/ <>&;#\"'é"))
def test_escaped_text_comes_back(text):
    assert html_to_text(f"<p>{html.escape(text)}</p>") == " ".join(text.split())
