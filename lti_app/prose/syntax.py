"""What Shortmark adds to Markdown."""

import re

IMAGE_SCHEME = "image:"
IMAGE = re.compile(r"!\[((?:[^\]\\]|\\.){0,1000})\]\(image:([0-9a-f]{24})\)")
# The delimiters that Canvas and Moodle know.
MATHS = re.compile(
    r"\\\((?P<inline>.{1,2000}?)\\\)|\\\[(?P<block>.{1,2000}?)\\\]|\$\$(?P<dollars>.{1,2000}?)\$\$",
    re.DOTALL,
)
# Between single dollars, only what cannot be prices, a shell's variables or a spreadsheet's cells.
DOLLAR_MATHS = re.compile(
    r"(?<![\w$])\$(?P<inline>(?=[^$\n]{0,200}[\\^=]|[A-Za-z](?:_[^$\n]{1,20})?\$)"
    r"[^\s$][^$\n]{0,2000}(?<!\s))\$(?![\w$({])"
)
# As Pandoc writes them. Bold and italic need this where asterisks would not be read as such.
SPAN_TAGS = {"underline": "u", "bold": "strong", "italic": "em"}
SPAN_END = re.compile(rf"\]\{{\.({'|'.join(SPAN_TAGS)})\}}")
_SPAN = re.compile(r"\[([^\[\]]*)" + SPAN_END.pattern)


def latex_of(match: re.Match[str]) -> tuple[str, bool]:
    """Of a match of either pattern for maths: the formula, and whether it has its own line."""
    assert match.lastgroup
    return match[match.lastgroup], match.lastgroup != "inline"


def image_markdown(key: str, description: str) -> str:
    description = re.sub(r"([\\\[\]*_`$])", r"\\\1", " ".join(description.split())[:500])
    return f"![{description}]({IMAGE_SCHEME}{key})"


def image_keys(*texts: str) -> set[str]:
    return {match[2] for text in texts for match in IMAGE.finditer(text)}


def description_of(image: re.Match[str]) -> str:
    return re.sub(r"\\(.)", r"\1", image[1])


def in_words(text: str) -> str:
    """For a reader that sees no pictures or formatting."""
    return _SPAN.sub(r"\1", IMAGE.sub(lambda image: f"[image: {description_of(image)}]", text))
