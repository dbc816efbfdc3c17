"""Takes out of an answer whatever is not the answer: markup, the prompt and repeats."""

import html
import re
from functools import lru_cache
from itertools import pairwise

from grader.text.html import html_to_text
from grader.text.markup import Text, without_formatting
from grader.text.tokenising import content_stems, normalise, sentences

# What opens HTML in typed text. Any other "<", as in "a<b and c>d", is the student's own.
_TAG = (
    r"!--|/?(?:script|style|p|div|br|li|ul|ol|h[1-6]|tr|td|table)\b[^<>]*>"
    r"|/?(?:a|b|i|u|em|strong|span|font|code|pre|sub|sup|mark|img)(?:\s+[\w-]+=[^<>]*)?/?>"
)
_BULLET = re.compile(r"(?m)^(?:[-*•·>]|#{1,6}|\(?\d{1,2}[.)]) (?=[^\W\d])")
# Not the signs for sex or of music.
_EMOJI = re.compile(r"(?![♀♂♭♮♯])[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]")


@lru_cache(maxsize=256)
def one_line(text: str, *, keep_tags: bool = False) -> str:
    """One line without formatting, in which line breaks have become punctuation."""
    if has_tags(text) and not keep_tags:
        markup = re.sub(rf"(?i)<(?!{_TAG})", "&lt;", text)
        text = html_to_text(f"<pre>{markup}", media=False)
    text = re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), text)
    text = _BULLET.sub("", without_formatting(Text.typed(_EMOJI.sub(" ", text))).string)
    lines = [line for line in map(normalise, text.splitlines()) if line]
    joined = ""
    for line, following in pairwise(lines):
        is_wrapped = len(line) > 50 and following[0].islower()
        if is_wrapped or line[-1] in ".!?,;:{}":
            joined += f"{line} "
        else:
            joined += f"{line}, " if line.count(" ") < 3 else f"{line}. "
    return joined + "".join(lines[-1:])


def has_tags(text: str) -> bool:
    return bool(re.search(rf"(?i)<(?:{_TAG})", text))


def without_prompt(answer: str, prompt: str, references: list[str]) -> str:
    """The answer less the sentences that it copies from the prompt, unless they hold the answer."""
    wanted = [content_stems(reference) for reference in references]
    for sentence in sentences(prompt):
        pieces = re.findall(r"\w+|[^\w\s.,;:!?'\"]", sentence.text)
        stems = content_stems(sentence.text)
        is_statement = sentence.end < len(prompt) and not sentence.text.endswith("?")
        if len(pieces) < 3 or (is_statement and any(len(w - stems) <= len(w) / 4 for w in wanted)):
            continue
        copy = r"[\s.,;:!?'\"]*".join(map(re.escape, pieces))
        answer = re.sub(rf"(?<!\w){copy}(?!\w)[.?!:]*", "", answer, flags=re.IGNORECASE)
    return answer.strip()


def without_repeats(answer: str) -> str:
    found = sentences(answer)
    distinct = dict.fromkeys(sentence.text for sentence in found)
    return " ".join(distinct) if len(distinct) < len(found) else answer
