"""The files in docker/, checked without a Docker engine."""

import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from lti_app.cli.processes import claim_port
from tests.support.site import wait_until

DOCKER = Path(__file__).parents[2] / "docker"
DOCKERFILE = (DOCKER / "Dockerfile").read_text()
SECRET = "0123456789abcdef" * 4


def services(**variables):
    """The compose file's services, with its variables filled in as Compose would."""

    def fill(match):
        name, kind, fallback = match.groups()
        assert variables.get(name) or kind == "-", f"{name} is required"
        return variables.get(name) or fallback

    text = re.sub(r"\$\{(\w+):([-?])([^}]*)\}", fill, (DOCKER / "compose.yaml").read_text())
    return yaml.safe_load(text)["services"]


def example_services():
    example = dict(re.findall(r"^(\w+)=(.*)$", (DOCKER / "example.env").read_text(), re.M))
    typed = {"SHORTMARK_DOMAIN": "marks.example", "SHORTMARK_SECRET_KEY": SECRET}
    assert {*typed, "POSTGRES_PASSWORD"} <= example.keys()
    return services(**example | typed | {"POSTGRES_PASSWORD": "password"})


def test_only_tls_is_exposed_every_server_is_checked_and_nothing_of_ours_is_root():
    all_services = example_services()
    assert [name for name, service in all_services.items() if "ports" in service] == ["tls"]
    unchecked = {name for name, service in all_services.items() if "healthcheck" not in service}
    assert unchecked == {"migrate", "prepare", "tls"}
    assert all(set(s.get("depends_on", ())) <= all_services.keys() for s in all_services.values())
    assert re.findall(r"^USER (.*)", DOCKERFILE, re.M) == ["shortmark"]
    with pytest.raises(AssertionError, match="SHORTMARK_SECRET_KEY"):
        services(SHORTMARK_DOMAIN="marks.example", POSTGRES_PASSWORD="password")


@pytest.mark.needs_servers
def test_the_compose_files_commands_bring_up_a_healthy_installation(servers, tmp_path):
    ours = {n: s for n, s in example_services().items() if "build" in s and "profiles" not in s}
    port = str(claim_port("127.0.0.1", 0))
    environment = {
        **os.environ,
        **{name: value or "" for name, value in ours["web"]["environment"].items()},
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "SHORTMARK_PRODUCTION": re.search(r"SHORTMARK_PRODUCTION=(\S+)", DOCKERFILE)[1],
        "SHORTMARK_HOME": str(tmp_path / "data"),
        "SHORTMARK_DATABASE_URL": servers.postgres.new_database(),
        "SHORTMARK_BROKER_URL": servers.redis.url,
    }

    def on_loopback(command):
        return [word.replace("0.0.0.0", "127.0.0.1").replace("8000", port) for word in command]

    def run(command):
        return subprocess.run(on_loopback(command), env=environment, capture_output=True)

    for name in ("migrate", "prepare"):
        done = run(["shortmark", *ours.pop(name)["command"]])
        assert done.returncode == 0, done.stderr
    with ExitStack() as running:
        for service in ours.values():
            command = on_loopback(["shortmark", *service["command"]])
            process = running.enter_context(subprocess.Popen(command, env=environment))
            running.callback(process.send_signal, signal.SIGTERM)
        for name, service in ours.items():
            check = service["healthcheck"]["test"][1:]
            wait_until(lambda check=check: run(check).returncode == 0, f"{name} is healthy")
    assert not (tmp_path / "data" / "secret.key").exists()
