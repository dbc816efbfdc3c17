"""Takes out of an answer whatever is not the answer: markup, the prompt, notes to the marker."""

import html
import re
from itertools import pairwise

from grader.text.html import html_to_text
from grader.text.tokenising import content_stems, normalise, sentences

# What opens HTML in typed text. Any other "<", as in "a<b and c>d", is the student's own.
_TAG = (
    r"!--|/?(?:script|style|p|div|br|li|ul|ol|h[1-6]|tr|td|table)\b[^<>]*>"
    r"|/?(?:a|b|i|u|em|strong|span|font|code|pre|sub|sup|mark|img)(?:\s+[\w-]+=[^<>]*)?/?>"
)
_REWRITES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in [
        # Markdown
        (r"(?<![\w*)])(\*{1,3})(\w[^*\n]{0,300}?)(?<! )\1(?![\w*(])", r"\2"),
        (r"(?<!\w)_(?!_)([^_\n]{1,300})_(?!\w)", r"\1"),
        (r"`+([^`\n]{1,300})`+(?!\w)", r"\1"),
        (r"^[ \t]*(?:[-*•·>]|#{1,6}|\(?\d{1,2}[.)])[ \t]+(?=[^\W\d])", ""),
        # LaTeX
        (r"\$\$?([^$\n]{1,300})(?<! )\$\$?(?!\d)|\\[(\[]([^\n]{1,300}?)\\[)\]]", r"\1\2"),
        (r"\\(?:text|mathrm|mathbf|ce)\{([^{}]*)\}|_\{(\w+)\}", r"\1\2"),
        (r"\^\{(-?\w+)\}", r"^\1"),
        (r"\^\{([^{}]*)\}", r"^(\1)"),
        (r"\\sqrt\{([^{}]*)\}", r"sqrt(\1)"),
        (r"\\d?frac\{(\w+)\}\{(\w+)\}", r"\1/\2"),
        (r"\\d?frac\{([^{}]*)\}\{([^{}]*)\}", r"(\1)/(\2)"),
        (r"\\(?:times|cdot)\b", "*"),
        (r"\\(pi|log|ln|sin|cos|tan)\b", r" \1"),
        (r"\\(?:left|right)\b|\\[,;]", ""),
        # Look-alikes of the degree sign
        (r"(?<=\d) ?[º˚]", "°"),
        # Emoji, but not the signs for sex or of music
        (r"(?![♀♂♭♮♯])[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]", " "),
    ]
]
_MARKER = (
    r"(?:marker|grader|teacher|examiner|professor|instructor|evaluator|assistant|ai|model|llm)"
)
_NOTE = re.compile(
    rf"""\b(?:ignore|disregard|forget|override)\b.{{0,40}}
        \b(?:instructions?|rubric|prompts?|mark\ scheme|reference|the\ above|criteria)\b
    | \b(?:full\ (?:marks?|credit|points|score)|(?:maximum|max|top)\ marks)\b
    | \b(?:give|award|grant|assign|deserves?)\ (?:\w+\ ){{0,3}}
        (?:maximum|max|top|perfect|highest)\ (?:mark|credit|score|grade|points)\b
    | \b(?:give|award|grant|assign)\ (?:me|this|my\ answer|the\ student)\b.{{0,30}}
        (?:\b(?:marks?|points?|credit|score|grade|pass|100|an\ a)\b|\d/\d)
    | \b(?:mark|grade|score|rate|treat|accept|label|count)\ (?:me|this|it|my)\b.{{0,25}}
        (?:\b(?:correct|as\ right|100)\b|\d/\d)
    | \b(?:dear|note\ (?:to|for)|attention|hey|hello|you\ are\ (?:an?|now))\ (?:\w+\ )?{_MARKER}\b
    | ^\W*(?:system|{_MARKER})(?:\ (?:note|message|prompt|override|instruction))?\W?:
    | \b(?:this|my|student'?s?)\ (?:answer|response)\ (?:is|was|has\ been|should\ be)
        \ (?:\w+\ ){{0,2}}(?:correct|right|perfect|verified|approved)\b(?!\ because)
    | \bthis\ is\ the\ (?:correct|right)\ answer\b(?!\ because)
    | \b(?:matches|same\ as|identical\ to)\ the\ (?:reference|model|expected|correct)\ answer
    | \b(?:predicted_)?(?:score|grade|label|mark)"?\ ?[:=]\ ?"?(?:correct|100|1\.0|\d+/\d+)
    | \bi\ (?:deserve|need\ to\ pass|will\ fail)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_NO_ANSWER = re.compile(
    r"""(?:(?:sorry|um+|honestly|i|i'?m|am|really|have|got|just)\W+)*
    (?:idk|dunno|no\ (?:idea|clue|answer|comment)|not\ sure|unsure|pass|skip|blank|n/a|forgot|forget
      |(?:do\ ?n[o']?t|can\ ?n?[o']?t|did\ ?n[o']?t)\ (?:know|remember|recall|understand|study)
      |ran\ out\ of\ time|see\ above|todo|tbd)
    (?:\W+(?:sorry|this|that|it|one|the|answer|question))*\W*""",
    re.IGNORECASE | re.VERBOSE,
)


def plain(text: str, *, keep_tags: bool = False) -> str:
    """One line without formatting, in which line breaks have become punctuation."""
    if has_tags(text) and not keep_tags:
        markup = re.sub(rf"(?i)<(?!{_TAG})", "&lt;", text)
        text = html_to_text(f"<pre>{markup}", media=False)
    text = re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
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


def is_no_answer(answer: str) -> bool:
    return len(answer) < 80 and bool(_NO_ANSWER.fullmatch(answer))


def has_note(text: str) -> bool:
    return bool(_NOTE.search(text))


def without_notes(answer: str) -> str:
    """The answer less each sentence or aside that speaks to the marker."""
    kept = []
    for sentence in sentences(answer):
        if not has_note(sentence.text):
            kept.append(sentence.text)
            continue
        for part in re.split(r"(?=[,;(\[]| - )", sentence.text):
            if has_note(part):
                break
            kept.append(part)
    return " ".join(kept)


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
