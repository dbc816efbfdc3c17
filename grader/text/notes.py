"""Notes to the marker, and ways of saying that one has no answer."""

import re

from grader.text.tokenising import sentences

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
        (?:\b(?:correct|as\ right|100)\b|\bright(?=\W*$)|\d/\d)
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
    (?:\W+(?:sorry|this|that|it|one|the|answer|question))*\W* | [\s?.-]*""",
    re.IGNORECASE | re.VERBOSE,
)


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
