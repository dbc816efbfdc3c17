"""The `shortmark` command."""

import sqlite3
from importlib import import_module
from typing import Any

import click
from sqlalchemy.exc import DBAPIError

from lti_app.core.errors import Refusal

# Each command's module, imported only when it is needed.
COMMANDS = {
    "admin": "admin",
    "backup": "operating",
    "benchmark": "benchmark",
    "check-questions": "questions",
    "demo": "demo",
    "doctor": "operating",
    "grade": "grading",
    "keys": "platforms",
    "migrate": "serving",
    "model": "models",
    "platform": "platforms",
    "prepare": "serving",
    "rehearse": "rehearsing",
    "restore": "operating",
    "scheduler": "serving",
    "serve": "serving",
    "student": "students",
    "train": "training",
    "web": "serving",
    "worker": "serving",
}


class BadInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"lti_app.cli.{COMMANDS[cmd_name]}")
        return getattr(module, cmd_name.replace("-", "_"))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Refusal as refusal:
            raise BadInput(str(refusal)) from refusal
        except DBAPIError as error:
            raise click.ClickException(f"The database cannot be used: {error.orig}") from error
        except BrokenPipeError:
            raise  # Click ends quietly.
        except (OSError, sqlite3.Error) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands)
@click.version_option(package_name="shortmark")
def main() -> None:
    """Shortmark marks short free-text answers in Canvas and Moodle."""
