"""Finds the part of a long prompt that an answer should be read in the light of."""

import re

from grader.text.tokenising import sentences

_MAX_LENGTH = 210
ASKS = re.compile(
    r"[?？]|^\W*(?:explain|describe|name|state|give|list|identify|define|compare|write|find|solve"
    r"|calculate|what|why|how|which|who|outline|discuss|suggest|predict|draw|summari[sz]e)\b",
    re.IGNORECASE,
)


def relevant_part(prompt: str, reference: str) -> str:
    """What the prompt asks, and then its sentences with most of the reference's words, in order."""
    if len(prompt) <= _MAX_LENGTH or not (parts := [each.text for each in sentences(prompt)]):
        return prompt
    wanted = _beginnings(reference)
    shared = [len(_beginnings(part) & wanted) / (8 + len(part.split())) for part in parts]
    asking = [at for at, part in enumerate(parts) if ASKS.search(part)] or [len(parts) - 1]
    # A passage may ask rhetorical questions, but the teacher asks last.
    asking = [at for at in asking if at >= len(parts) - 4] or asking
    chosen: list[int] = []
    for at in sorted(range(len(parts)), key=lambda at: (at not in asking, -shared[at], -at)):
        fits = sum(len(parts[each]) for each in [*chosen, at]) <= _MAX_LENGTH
        if not chosen or (fits and (at in asking or shared[at] or at + 1 in asking)):
            chosen.append(at)
    return " ".join(parts[at] for at in sorted(chosen))


def _beginnings(text: str) -> set[str]:
    """Stand-ins for stems, in any language."""
    return {word[:5] for word in re.findall(r"\w{4,}|\d+", text.lower())}
