"""A version's report, printed."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import click
from sqlalchemy.orm import Session

from lti_app.cli.listing import one_line, print_table
from lti_app.models import ModelVersion
from lti_app.retraining import courses, evidence, phrases, versions


def print_json(session: Session, version: ModelVersion) -> None:
    whole = (version.report or {}) | {
        "objections": _objections(session, version),
        "worst": evidence.worst_disagreements(session, version),
    }
    click.echo(json.dumps(whole, indent=2))


def print_report(session: Session, version: ModelVersion) -> None:
    click.echo(one_line(f"Version {version.number}: {phrases.source_of(version)}."))
    if version.retired:
        click.echo(one_line(f"It can no longer be used. {version.retired}"))
    if version.report:
        _print_figures(version.report, phrases.title_of(version.compared_with), version.number)
    for objection in _objections(session, version):
        click.echo(f"Not recommended. {objection}")


def _print_figures(report: Mapping[str, Any], rival: str, number: int) -> None:
    for key, (title, _) in phrases.COMPARISONS.items():
        if each := report["comparisons"].get(key):
            click.echo(f"\n{title} ({each['count']:,}): {phrases.verdict(each['change'])}.")
            header = ["", rival, phrases.title_of(number)]
            print_table(header, _rows([each["current"], each["candidate"]]))
    if (pairs := report["teachers"]["count"]) > 1:
        click.echo()
        print_table([f"Between teachers ({pairs:,})", ""], _rows([report["teachers"]]))
    click.echo()
    if report["comparisons"]:
        click.echo(phrases.LEANING)
        if report["head_start"]:
            click.echo(phrases.head_start(rival))
    if errors := report.get("second_reader"):
        click.echo(one_line(phrases.readers_verdict(errors)))
    click.echo(phrases.tricks_verdict(report["tricks"], rival))
    if report["words"]:
        click.echo(f"Course word vectors. {phrases.words_verdict(report['words'])}")


def _rows(sides: Sequence[Mapping[str, Any]]) -> list[list[str]]:
    return [
        [name, *(_with_interval(side[figure], style) for side in sides)]
        for figure, (name, style) in phrases.FIGURES.items()
    ]


def _with_interval(estimate: Sequence[float | None], style: str) -> str:
    value, interval = phrases.figure(estimate, style)
    return f"{value} ({interval})" if interval else value


def _objections(session: Session, version: ModelVersion) -> list[str]:
    return versions.objections_to(version, courses.training_of(session, version.course))
