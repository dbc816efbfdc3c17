import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from scripts.check_platform import is_supported

ROOT = Path(__file__).parents[2]
PACKAGES = {"grader", "lti_app", "worker"}
# Loaded by name: by SQLAlchemy, by `shortmark web`, and by zoneinfo where the system has no zones.
NOT_IMPORTED = {"psycopg", "gunicorn", "tzdata"}


@pytest.mark.parametrize(
    ("machine", "expected"),
    [
        (("Linux", "x86_64", "2.28", ""), True),
        (("Linux", "aarch64", "2.41", ""), True),
        (("Darwin", "arm64", "", "14.0"), True),
        (("Linux", "x86_64", "2.17", ""), False),
        (("Linux", "x86_64", "", ""), False),
        (("Linux", "armv7l", "2.36", ""), False),
        (("Darwin", "arm64", "", "13.6.1"), False),
        (("Darwin", "x86_64", "", "15.1"), False),
        (("Windows", "AMD64", "", ""), False),
    ],
)
def test_only_machines_that_have_wheels_are_accepted(machine, expected):
    assert is_supported(*machine) is expected


def imported_modules():
    for file in (file for package in PACKAGES for file in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_the_project_declares_what_it_imports_and_nothing_else():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [each for name, each in project["optional-dependencies"].items() if name != "dev"]
    lines = [line for each in (project["dependencies"], *extras) for line in each]
    declared = {canonicalize_name(Requirement(line).name) for line in lines}

    providers = packages_distributions()
    modules = set(imported_modules()) - PACKAGES - sys.stdlib_module_names
    imported = {canonicalize_name(providers[module][0]) for module in modules}
    assert declared == imported | NOT_IMPORTED
