"""The commands that run Shortmark."""

import os
from collections.abc import Mapping

import click

from lti_app.cli.installation import set_up
from lti_app.cli.processes import Supervisor, claim_port
from lti_app.cli.programs import (
    Program,
    all_workers,
    scheduler_program,
    web_program,
    worker_program,
)
from lti_app.core.errors import Refusal
from lti_app.core.settings import DEFAULT_PORT, Settings
from lti_app.db import database, migrating
from lti_app.db.queue import Queue, queues_in_use

host_option = click.option("--host", default="127.0.0.1", show_default=True)
port_option = click.option(
    "--port", type=click.IntRange(1, 65535), default=DEFAULT_PORT, show_default=True
)
queue_option = click.option(
    "--queue",
    "queues",
    type=click.Choice([queue.value for queue in Queue]),
    multiple=True,
    help="Only this queue's worker. May be repeated.",
)


@click.command()
def migrate() -> None:
    """Create or upgrade the database."""
    set_up(Settings.from_environment())
    click.echo("The database is up to date.")


@click.command()
@host_option
@port_option
def serve(host: str, port: int) -> None:
    """Migrate, then run the web server and the workers."""
    environment = _environment(host, port)
    settings = Settings.from_environment(environment)
    set_up(settings)
    with Supervisor([web_program(host, port), *all_workers(settings)], environment) as supervisor:
        supervisor.wait_for(f"http://{host}:{port}/readyz")
        click.echo(f"Shortmark is running at {settings.base_url}. Press Ctrl-C to stop it.")
        supervisor.watch()


@click.command()
@host_option
@port_option
@click.option("--processes", type=click.IntRange(1), default=1, show_default=True)
def web(host: str, port: int, processes: int) -> None:
    """Run the web server alone."""
    _run([web_program(host, port, processes)], _environment(host, port))


@click.command()
@queue_option
@click.option(
    "--processes", type=click.IntRange(1), default=1, show_default=True, help="For grading."
)
def worker(queues: tuple[str, ...], processes: int) -> None:
    """Run the workers and the scheduler, or with --queue only those workers."""
    in_use = queues_in_use(Settings.from_environment())
    if set(queues) - set(in_use):
        raise Refusal("No second reader is named. Set SHORTMARK_LLM_URL and SHORTMARK_LLM_MODEL.")
    chosen = [queue for queue in in_use if queue in queues or not queues]
    programs = [worker_program(q, processes if q is Queue.GRADING else 1) for q in chosen]
    if not queues:
        programs.append(scheduler_program())
    _run(programs, os.environ)


@click.command()
def scheduler() -> None:
    """Run the scheduler alone. It wakes the workers to sweep for due work."""
    _run([scheduler_program()], os.environ)


@click.command()
@click.option(
    "--multilingual",
    is_flag=True,
    help="Also those for languages other than English (1 GB), which otherwise come when needed.",
)
def prepare(multilingual: bool) -> None:
    """Download the encoders and make them ready, so that grading needs no internet."""
    from grader.prepare import main

    main(multilingual=multilingual)


def _run(programs: list[Program], environment: Mapping[str, str]) -> None:
    # Bad settings are refused here, and not by each restart.
    settings = Settings.from_environment(environment)
    with database.open_database(settings)() as session:
        if not migrating.is_migrated(session):
            raise Refusal("The database is not up to date. Run `shortmark migrate`.")
    with Supervisor(programs, environment) as supervisor:
        supervisor.watch()


def _environment(host: str, port: int) -> dict[str, str]:
    claim_port(host, port)
    base_url = os.environ.get("SHORTMARK_BASE_URL") or f"http://127.0.0.1:{port}"
    return {**os.environ, "SHORTMARK_BASE_URL": base_url}
