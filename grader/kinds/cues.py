"""The words by which a prompt or a reference shows what kind of answer it wants."""

import re

from grader.kind_settings import CodeLanguage, FormulaForm, NumberForm
from grader.kinds.lists.items import COUNT


def _any(*patterns: str) -> re.Pattern[str]:
    """Any of these, as whole words and in any case."""
    return re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)", re.IGNORECASE)


# The start of a sentence that tells the student what to do.
_TOLD = r"(?:^|(?<=[.?:,] )|(?<=\n))"

EXPLANATION = _any(
    "why|explain|explanation|justify|describe|discuss|compare|contrast|because",
    r"(?:give|state|with|provide) (?:an?|your|one|the) reasons?|reasoning"
    r"|how (?:do|did|can) you (?:know|tell)",
    "define|difference between|prove",
)
TRUE_OR_FALSE = _any("true or false|true/false|t/f")

# Open questions
EXAMPLE = _any(
    r"(?:give|provide|name|state|write|suggest) (?:an?|one|another|your own) (?:\w+ )?example",
    rf"{_TOLD}(?:suggest|propose|invent|make up|think of) (?:an?|one)",
    r"write (?:an?|one|your own) (?:\w+ )?(?:sentence|simile|metaphor) (?:using|with|that"
    r"|containing|about)",
    r"use .{1,40} in a sentence",
    rf"{_TOLD}(?:name|give) (?:any|one|an?(?! reason| formula| value| name| definition| \w+ for))",
)
OPINION = _any("in your (?:opinion|view)|your (?:own )?(?:opinion|favou?rite)")
OPEN_REFERENCE = _any(
    r"(?:answers?|responses?|opinions?) (?:will|may|can) vary",
    r"any (?:other )?(?:valid|sensible|reasonable|reasoned|suitable|relevant|correct|appropriate"
    r"|plausible|justified)",
    r"(?:student|pupil|learner)'?s'? own|^open[- ]ended",
)

# Code
WRITE_CODE = _any(
    "write|complete|fix|correct|rewrite|declare|create|give|type|define|call|import|assign",
    "how (?:do|would|can) you|(?:what|which) (?:\\w+ ){0,2}(?:statement|expression|line|command"
    "|code|query|tag|syntax|formula)",
    r"in (?:python|java|javascript|c\+\+|c#|sql)",
)
MATHEMATICS = _any(r"\b(?:equations?|inequalit(?:y|ies)|polynomials?)\b")
PROGRAMMING = _any(
    "code|statement|loop|variable|array|string|method|query|regex|regular expression|spreadsheet"
    "|excel",
    "list comprehension|slice|index|dictionary|selector|condition|program",
)
COMMAND = _any("commands?")
OUTPUT = _any(
    r"what (?:does|will|would|is|gets) .{0,200}?[)\]`] (?:\w+ )?(?:return|print|output|give"
    r"|display|produce|evaluate to)",
    r"what (?:does|will|would) .{0,60}?(?:code|program|snippet|expression|statement) (?:return"
    r"|print|output|display)",
    "what (?:is|gets|will be) (?:printed|returned)"
    "|what is the output of (?:this|the following|print)",
)
LANGUAGES = {
    CodeLanguage.SQL: _any("sql|mysql|sqlite|postgresql"),
    CodeLanguage.PYTHON: _any("python|list comprehension|pandas|numpy"),
    CodeLanguage.JAVASCRIPT: _any("javascript|typescript|js"),
    CodeLanguage.JAVA: _any("java"),
    CodeLanguage.CPP: _any(r"c\+\+"),
    CodeLanguage.CSHARP: _any("c#"),
    CodeLanguage.C: _any(r"in (?-i:C)|an? (?-i:C) \w+"),
    CodeLanguage.R: _any(r"in (?-i:R)|an (?-i:R) \w+"),
    CodeLanguage.CSS: _any("css"),
    CodeLanguage.HTML: _any("html"),
    CodeLanguage.SHELL: _any(
        "shell command|bash|unix|linux|git|terminal command|command line|(?:which|what|the) command"
    ),
}
SYNTAX = {
    CodeLanguage.SQL: re.compile(
        r"(?s)^(?:sql\s+)?(?:SELECT\b.+\bFROM\b|INSERT INTO\b|UPDATE \w+\s+SET\b|DELETE FROM\b"
        r"|(?:CREATE|ALTER|DROP) TABLE\b"
        r"|(?i:select (?:distinct )?[\w*.()]+(?:, ?[\w*.()]+)* from \w+(?:;|$"
        r"| (?:where|order|group|join)\b)))"
    ),
    CodeLanguage.PYTHON: re.compile(
        r"(?m)^(?:def \w+\(.*\):|print\(.*\)$|import \w+(?: as \w+)?$|for \w+ in \S+:"
        r"|\[.+ for \w+ in .+\]$|[a-z_]\w*\[-?\w*:[-\w:]*\]$)"
    ),
    CodeLanguage.JAVASCRIPT: re.compile(r"^(?:console\.log\(|(?:const|let|var) \w+ = )"),
    CodeLanguage.OTHER: re.compile(r"^(?:=[A-Z]+\(|for ?\(.*;.*;|\w{2,}(?:\.\w+)+\(.*\);?$)"),
}
CODE_MARKS = re.compile(r"[\[\]{}=;<>*&|%#$\\]|\w\(|^import |:$|\w\.\w")
PROSE = re.compile(
    r"(?i)\b(?:the|an|it|that|which|are|because|will|can|you|by|using)\s+[a-z]{2}"
    r"|(?:[a-z]{2,},? ){7}"
)

# Numbers
_DIGITS = rf"(?P<digits>{COUNT})"
NUMBER_FORMS = {
    NumberForm.STANDARD_FORM: _any("standard (?:index )?form|scientific notation"),
    NumberForm.DECIMAL_PLACES: _any(rf"{_DIGITS} ?(?:decimal places?|decimals|d\.?p\.?)"),
    NumberForm.SIGNIFICANT_FIGURES: _any(rf"{_DIGITS} ?(?:sig\w*\.? (?:fig|digit)\w*|s\.?f\.?)"),
    NumberForm.MIXED_NUMBER: _any("(?:as|to|into) a mixed (?:number|fraction)"),
    NumberForm.LOWEST_TERMS: _any("lowest terms?|simplest (?:form|terms)|simplif(?:y|ied)|reduce"),
    NumberForm.FRACTION: _any(r"(?:as|to|into) an? (?:\w+ )?fraction"),
    NumberForm.DECIMAL: _any("(?:as|to|into) (?:an? )?(?:decimal|ordinary number)"),
    NumberForm.PERCENTAGE: _any("(?:as|to|into) (?:a )?percent(?:age)?"),
}
SOLUTIONS = _any("solve|roots|solutions|zeros|values")
CALCULATION = _any("how many|calculate|find|work out|compute|determine|estimate")
ROUNDING = _any("to the nearest")
CONVERSION = _any("convert")
IN_UNIT = _any(
    r"(?<!how many )(?:in|into|to)(?= [^\d\s]+ ?[.?]?$)"
    r"|how many \w+ (?:are |is )?(?:there )?(?:in|make)"
)
QUOTIENT = _any("formula|equation|calculated?|units?|ratio|measured")
UNIT_WANTED = _any(
    r"(?:include|including|give|state|with|show|and) (?:the |its |your |a |correct "
    r"|appropriate )*units?"
)
TOLERANCE = re.compile(
    r"(?i)±|\+/?-|\b(?:any|anything|anywhere|accept|allow|within|tolerance|plus or minus)\b"
)
RANGE_WANTED = _any(
    "(?:what|state|give) (?:is )?(?:the )?(?:\\w+ ){0,2}range|between (?:what|which)|interval"
    "|domain|solve|inequality|score"
)
ONE_VALUE = _any(
    "how (?:many|much|long|far|high|tall|deep|wide|fast|hot|old|heavy)|at what|calculate",
    r"what (?:(?:is|was) (?:the|its) )?(?:\w+ )?(?:temperature|point|speed|mass|weight|length"
    r"|height|distance|angle|volume|area|density|pressure|voltage|current|percentage|value|ph)",
)
VALUE_WANTED = _any(
    "estimate|measure|read|guess|roughly|approximately|about how"
    "|(?:give|state|type|name|suggest|enter|write|choose) (?:an?|one|any)"
)
# Where digits are a way of writing, and not an amount.
DIGITS_AS_TEXT = _any(
    "(?:in|into|to|as) (?:an? )?(?:\\d+-bit )?(?:binary|hex|hexadecimal|octal|words"
    "|roman numerals?|figures|digits)(?! (?:tree|search))",
    "spell|(?:in|into) (?:french|spanish|german|italian)",
)

# Formulas
FORMULA_FORMS = {
    FormulaForm.FACTORISED: _any("factori[sz]e|factori[sz]ed|factor|factored"),
    FormulaForm.EXPANDED: _any("expand|multiply out|expanded"),
    FormulaForm.SOLVED: _any(
        "the subject|solve|rearrange|isolate|in terms of|slope-intercept|in the form y"
    ),
    FormulaForm.SIMPLIFIED: _any(
        "simplify|simplest|simplified|collect|complet(?:e|ing) the square|single fraction"
        "|rationali[sz]e"
    ),
}
MATHS = _any(
    "formula|equation|expression|inequality|simplify|expand|factori[sz]e|factor|solve|rearrange"
    "|the subject",
    "differentiate|derivative|integrate|integral|antiderivative|in terms of|nth term|exact"
    "|the square|law|inverse|multiply",
)
NOT_MATHS = _any(
    "chemical|molecular|empirical|balanced?|ions?|ionic|reaction|compound|genotypes?|configuration",
    "complexity|big[- ]o|boolean|regular expression|spreadsheet|excel|blood|binary|hexadecimal"
    "|unit",
)
# Chemical formulas, orders of growth, and a number with a unit that we do not know.
NOT_ALGEBRA = re.compile(
    r"[A-Z][a-z]?[\d₀-₉]+[A-Z(]|\b[A-Z][a-z]?[\d₀-₉]\b(?!.*=)|^[OΘΩ]\("
    r"|(?:^|= )[\d.]+ (?!sin|cos|tan|sq|pi|ln|log)[A-Za-z]{2}|;|->|→"
)

# Lists
HOW_MANY = _any(
    rf"(?:name|give|state|list|identify|suggest|which|what|write down|mention|select|choose)"
    rf"(?: (?:are|were|the|any|at least|down|all))* (?P<count>{COUNT})(?![-.,/]\d| of these is)",
    r"(?:name|give|state|identify) (?:an?|any)",
)
SEVERAL = _any(
    "which of (?:these|the following) (?:\\w+ )?(?:are|were|have)",
    "list|all (?:of )?the|(?:what|which|who) (?:are|were)|make up|made (?:up )?of|consists? of"
    "|composed of",
    r"(?:which|what|name the|state the|give the|identify the) (?:[\w-]+ ){0,2}?(?!is\b|was\b"
    r"|does\b|has\b|its\b)\w+[^\Wsui]s",
)
ORDER = _any(
    r"in (?:the |their )?(?:\w+ )?(?:order|sequence)(?! to| for)|order (?:of|from|these|the)"
    r"|sequence|rank|sort|arrange",
    "chronological(?:ly)?|ascending|descending|respectively|next (?:\\w+ )?(?:terms|numbers)"
    "|coordinates|(?:starting|beginning) (?:with|from|at)",
    r"from (?:the )?(?:\w+est|most|least|first|top|bottom|inner\w*|outer\w*|left) (?:\w+ )?to"
    r"|\w+est first"
    r"|from (?:the )?\w+ (?:up|down|out|in)(?:wards?)?(?=\W*$)"
    r"|from (?:\w+ ){1,2}to (?:the )?\w+(?=\W*$)",
)
ORDERED_REFERENCE = re.compile(r"->|→| [<>] |\bthen\b|^\(.*,.*\)$|(?i:in (?:this|that) order)")
CLAUSE = _any(
    "is|are|was|were|has|have|will|would|can|does|do|it|they|because|not|no|yes|which|that|if|when"
    "|but|so"
)

# Exact wording
WORDING = _any(
    "spell|spelling|spelt|spelled|misspel(?:t|led)|plural|singular|participle|conjugate"
    "|conjugation|infinitive|gerund",
    r"(?:past|present|future) (?:simple|perfect|continuous|progressive|tense|form)"
    r"|simple (?:past|present|future)",
    r"(?:in|into|to) the (?:past|present|future|passive|active|negative|conditional)(?=[:.]"
    r"| voice)|(?:passive|active) voice",
    "comparative(?! advantage)|superlative|preterite?|imperfect(?! compet| inform)|subjunctive"
    "|passé composé",
    r"(?:reported|indirect|direct) speech"
    r"|(?:correct|right) (?:form|verb|article|pronoun|preposition|tense)|question tag",
    r"correct (?:the|this) (?:sentence|grammar|error|mistake)"
    r"|(?:adverb|noun|adjective|verb)(?: form)? (?:from|of)",
    r"(?:make|turn|change) (?:this|it|the)(?: sentence| statement)? (?:into )?(?:a question"
    r"|negative|positive|plural)",
    r"rewrite (?:this|the) sentence|(?:using|add|adding|with) (?:a|the) (?:prefix|suffix)"
    r"|(?:first|second|third)[- ]person",
    r"(?:yo|tú|él|ella|usted|nosotros|vosotros|ellos|je|tu|il|elle|nous|vous|ils|ich|du|er|wir"
    r"|ihr)\W? form",
    r"(?:ing|ed|past|present|future|command|imperative) form|(?:correct|right) word(?=:)",
    "(?:feminine|masculine|negative|possessive) (?:form|of)|accusative|genitive|dative|ablative"
    "|homophone|unscramble",
)
_LANGUAGE = (
    "french|spanish|german|italian|portuguese|latin|dutch|russian|chinese|mandarin|japanese|korean"
    "|arabic|greek|welsh|irish|polish|swedish|turkish|hindi"
)
TRANSLATION = _any(
    rf"translate\b.{{0,200}}?(?:\b(?:into|to|in) |\()(?:{_LANGUAGE})|(?:{_LANGUAGE}):"
    rf"|(?:say|write|is)\b.{{1,100}} in (?:{_LANGUAGE})(?= ?[?.:]|$)",
    rf"(?:{_LANGUAGE}) (?:word |phrase |verb |noun |translation |equivalent )?(?:for|of(?= [\"']))"
    rf"|in (?:{_LANGUAGE})(?=[,:])|tradu(?:isez|is|ce|ci)|übersetzen?",
)
INTO_ENGLISH = _any(
    "(?:in|into|to) english|mean|means|meaning|derived|named?|known as|from the (?:latin|greek)"
)
PUNCTUATION = _any(
    "punctuate|(?:correct|missing|right|add|the) punctuation(?! mark)"
    "|(?:contraction|contracted form|short form) (?:of|for)(?= [\"']"
    "| \\w+ (?:not|am|is|are|have|will)\\b)",
    r"(?:add|insert|put in|place|with|missing|correct) (?:the |an? |any )?(?:\w+ )?(?:apostrophes?"
    r"|commas?|semicolons?|speech marks|quotation marks)",
)
CAPITALS = _any("capital letters?|capitali[sz](?:e|ation)|(?:upper|lower) ?case|case[- ]sensitive")
CONTRACTION = _any("contraction|contracted|apostrophes?|(?:short|full|long) form|formal(?:ly)?")
APOSTROPHE_WORDS = _any(r"(?:it's|they're|you're|who's|we're)(?=[,:/)?]| or )|possessive")
GAP = re.compile(r"_{2,}|\.{4,}")
GAP_HINT = re.compile(r"(?:_{2,}|\.{4,}) ?\([^()]+\)|\([a-z /]+\)\.?$|\([a-z ]+\) ?_{2,}")
_GRAMMAR_WORD = (
    "a|an|the|am|is|are|was|were|be|been|has|have|had|do|does|did|will|would|in|on|at|to|too|for"
    "|since|by|of"
    "|who|whom|whose|which|that|there|their|they're|its|it's|your|you're|than|then|fewer|less|much"
    "|many|I|me"
    "|affect|effect"
)
GRAMMAR_WORDS = re.compile(rf"(?i)(?:{_GRAMMAR_WORD})(?:(?: ?/ ?| or | )(?:{_GRAMMAR_WORD}))*\.?")
SYMBOL = _any(
    "symbols?|genotypes?|alleles?|(?:chemical|molecular|empirical) formula|formula (?:of|for)"
    "|abbreviation|prefix"
)
# Co, NaCl, Ca(OH)2, Tt, bb, kW; but not a word such as "Iron".
SYMBOLIC = re.compile(
    r"(?!\d+$)(?:\d?(?:[A-Z][a-z]?|[()\d])+(?:\^?\d?[+-])?|[^\W\d]{1,2}|[a-zμ][A-Z][a-z]?"
    r"|(?i:([a-z])\1)+)(?:/\w{1,4})?"
)
