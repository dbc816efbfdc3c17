import hashlib


def text_hash(text: str) -> str:
    """Equal for identical answers."""
    # Trailing space is invisible and moves no highlight. Case can matter: Co is not CO.
    return hashlib.sha256(text.rstrip().encode()).hexdigest()
