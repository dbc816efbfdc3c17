import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder


@pytest.mark.long
def test_the_demo_check_passes_from_the_wheel_outside_the_checkout(tmp_path):
    (wheel,) = WheelBuilder(str(Path(__file__).parents[2])).build(
        directory=str(tmp_path), versions=["standard"]
    )
    installed = tmp_path / "installed"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(installed)
    packages = {path.name for path in installed.iterdir() if path.suffix != ".dist-info"}
    assert packages == {"grader", "lti_app", "worker"}

    # The demo must leave alone whatever installation the settings name.
    real = {"SHORTMARK_HOME": str(tmp_path / "real"), "SHORTMARK_PRODUCTION": "1"}

    def run(*arguments):
        environment = {**os.environ, **real, "PYTHONPATH": str(installed)}
        command = [sys.executable, *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    assert run("-c", "import lti_app; print(lti_app.__file__)").stdout.startswith(str(installed))
    check = run("-m", "lti_app.cli", "demo", "--check")
    assert check.stdout == "Score in the gradebook: 10 / 10\n", check.stderr
    assert (check.returncode, (tmp_path / "real").exists()) == (0, False)
