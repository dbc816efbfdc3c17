"""Names as they are searched for and compared."""

import unicodedata


def folded(text: str) -> str:
    """Without capitals or accents."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    if letters.isascii():
        return letters
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
