"""Marks code by its parse tree or its tokens. Nothing here runs it."""

import ast
import re
import textwrap
from collections.abc import Hashable
from itertools import accumulate

from grader.kind_settings import CodeLanguage, CodeSettings
from grader.kinds.results import Cause, Result, single
from grader.text.markup import Text
from grader.types import Question

# Parsers and lexers can take more than linear time, so they see only so much.
MAX_CODE_LENGTH = 2000
MAX_NESTING = 12
_TOKEN = re.compile(r"""\w+|"[^"\n]*"|'[^'\n]*'|[-+*/<>=!]==?|\+\+|--|&&|\|\||<<|>>|[-=]>|::|\S""")
_NOTE = re.compile(
    r"\s+[(\[](?P<verb>(?:also )?(?:accept|allow)|do not accept|reject):? (?P<code>.+)[)\]]\s*$",
    re.IGNORECASE,
)


# Where spacing changes the meaning and not the tokens, one form is given a token of its own.
_SPACING_THAT_MATTERS = {
    CodeLanguage.CSS: (r"(?<=[\w)\]*])\s+(?=[.#][^\W\d]|::?[a-z]|\[)", "␣"),  # p .note, p.note
    CodeLanguage.R: (r"<-", "←"),  # x <- 5, x < -5
    CodeLanguage.JAVASCRIPT: (r"\breturn[ \t]*\n(?=\s*[^\s};])", "return;"),
}


class CodeMarker:
    def __init__(self, question: Question, settings: CodeSettings) -> None:
        self.language = settings.language
        self.references = accepted_code(question)
        self.accepted = {canonical_form(each, self.language): each for each in self.references}

    def mark(self, answer: str) -> Result:
        span = Text.typed(answer).strip().span()
        # A query may name columns that the reference leaves unnamed.
        for unnamed in {False, self.language is CodeLanguage.SQL}:
            if reference := self.accepted.get(canonical_form(answer, self.language, unnamed)):
                return single(reference, span, 1.0)
        cause = Cause.TOO_COMPLEX if _is_too_complex(answer) else Cause.OTHER_CODE
        return single(self.references[0], span, 0.0, cause)


def accepted_code(question: Question) -> list[str]:
    """Code may hold any word, so only a last bracket such as "(accept …)" is an instruction."""
    found = []
    for reference in filter(str.strip, question.references):
        note = _NOTE.search(reference)
        found.append(reference[: note.start()] if note else reference)
        if note and not re.match("do not|reject", note["verb"], re.IGNORECASE):
            found.append(note["code"])
    return found


def canonical_form(code: str, language: CodeLanguage, unnamed: bool = False) -> Hashable:
    """The same for code that differs only in layout and comments."""
    code = _unwrapped(code)
    if _is_too_complex(code):
        return code
    if not _tokens(code, language):  # The answer is a comment.
        return code
    if language is CodeLanguage.PYTHON and (tree := _python_tree(code)):
        return tree
    if language is CodeLanguage.SQL:
        from grader.kinds.sql import canonical_sql

        if query := canonical_sql(code, unnamed):
            return query
    return _tokens(code, language)


def _unwrapped(code: str) -> str:
    """Without what stands around it, and with the quotes that a phone's keyboard changes."""
    code = code.translate(str.maketrans("‘’“”\u00a0", "''\"\" ")).replace("\r\n", "\n")
    if fenced := re.fullmatch(r"(?s)```(?:[\w+#]*\n)?(.*)```|`([^`]*)`", code.strip()):
        code = fenced[1] or fenced[2] or ""
    code = re.sub(r"^[Tt]he (\S+) (?:operator|keyword|command|function|method)\.?$", r"\1", code)
    return textwrap.dedent(code).strip()


def _is_too_complex(code: str) -> bool:
    depths = accumulate((each in "([{") - (each in ")]}") for each in code)
    return len(code) > MAX_CODE_LENGTH or max(depths, default=0) > MAX_NESTING


def _python_tree(code: str) -> str | None:
    # A header such as "for x in xs:" parses only with a body.
    source = f"{code} ..." if code.endswith(":") else code
    try:
        return ast.dump(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _tokens(code: str, language: CodeLanguage) -> tuple[str, ...]:
    if language is CodeLanguage.OTHER:
        return tuple(_TOKEN.findall(code))
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Comment, String

    pieces = []
    for token, value in get_lexer_by_name(language).get_tokens(code):
        if token in Comment and token not in (Comment.Preproc, Comment.PreprocFile):
            pieces.append(" ")
        elif token in String:
            if language in (CodeLanguage.JAVASCRIPT, CodeLanguage.R, CodeLanguage.HTML):
                value = re.sub(r"^'|'$", '"', value)
            pieces.append(re.sub(r"\s", lambda space: f"\\{ord(space[0])}", value))
        else:
            pieces.append(value)
    joined = "".join(pieces)
    if language is CodeLanguage.JAVASCRIPT:
        joined = joined.rstrip().removesuffix(";")
    if language in _SPACING_THAT_MATTERS:
        joined = re.sub(*_SPACING_THAT_MATTERS[language], joined)
    if language is CodeLanguage.SHELL:
        # In a shell, a space parts the arguments: "rm -r" is not "rm - r".
        return tuple(re.findall(r"[|;&<>\n]+|[^\s|;&<>]+", joined.strip()))
    # Python's indentation is part of its meaning, even where the code does not parse.
    indents = re.findall(r"\n( *)\S", code) if language is CodeLanguage.PYTHON else []
    return (*_TOKEN.findall(joined), *indents)
