"""Prints rows from the database. People's text can neither break one nor steer the terminal."""

from collections.abc import Iterable, Sequence

import click


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Tab-separated."""
    for row in [header, *rows]:
        click.echo("\t".join(one_line(str(cell)) for cell in row))


def one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
