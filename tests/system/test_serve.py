import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest
import requests

from lti_app.cli.processes import claim_port
from tests.support.deployment import processes_in
from tests.support.site import wait_until


def web_servers(session_id):
    found = []
    for folder in processes_in(session_id):
        with suppress(OSError):
            if b"lti_app.wsgi:app" in (folder / "cmdline").read_bytes():
                found.append(int(folder.name))
    return found


def published_keys(port):
    with suppress(requests.RequestException):
        return requests.get(f"http://127.0.0.1:{port}/lti/jwks", timeout=30).json()["keys"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.long
def test_serve_starts_from_nothing_restarts_what_dies_and_stops_it_all(tmp_path):
    port = claim_port("127.0.0.1", 0)
    with subprocess.Popen(
        [sys.executable, "-m", "lti_app.cli", "serve", "--port", str(port)],
        env={**os.environ, "SHORTMARK_HOME": str(tmp_path / "new")},
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as serve:
        try:
            assert f"running at http://127.0.0.1:{port}." in serve.stdout.readline()
            [key] = published_keys(port)
            reply = requests.get(f"http://127.0.0.1:{port}/readyz", timeout=30)
            assert reply.headers["Connection"] == "close"
            killed = web_servers(serve.pid)
            os.killpg(os.getpgid(killed[0]), signal.SIGKILL)
            wait_until(lambda: {*web_servers(serve.pid)} - {*killed}, "another one starts")
            assert wait_until(lambda: published_keys(port), "it answers") == [key]
        finally:
            serve.terminate()
        assert serve.wait(timeout=60) == 0
    wait_until(lambda: not processes_in(serve.pid), "every process has gone", seconds=10)


@pytest.mark.parametrize("command", ["worker", "scheduler"])
def test_no_piece_starts_on_a_database_that_is_not_migrated(shortmark, tmp_path, command):
    result = shortmark(command, database_url=f"sqlite:///{tmp_path}/new.db")
    assert (result.exit_code, "shortmark migrate" in result.output) == (2, True)
