"""Numbers as pages and messages show them."""


def number(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def percent(share: float) -> str:
    return f"{share:.0%}"


def counted(count: float, noun: str, plural: str = "") -> str:
    """As in "1 point" and "3 points"."""
    return f"{number(count)} {noun if count == 1 else plural or noun + 's'}"
