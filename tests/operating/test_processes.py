"""What the web server and the workers do to their own process."""

import os
import signal
import subprocess
import sys

import pytest

from lti_app.cli.programs import worker_program
from lti_app.db.queue import Queue
from tests.support.site import wait_until

# urllib as it is on macOS, with the system's side of it ending any process that reaches it.
AS_ON_MACOS = """
import importlib, os, sys, types, urllib.request

def crash():
    os._exit(11)

sys.modules["_scproxy"] = types.SimpleNamespace(_get_proxies=crash, _get_proxy_settings=crash)
platform, sys.platform = sys.platform, "darwin"
importlib.reload(urllib.request)
sys.platform = platform

importlib.import_module(sys.argv[1])
import requests
print(requests.utils.get_environ_proxies("https://lms.example").get("https"))
"""


@pytest.mark.parametrize(
    ("module", "proxy"),
    [("lti_app.wsgi", None), ("worker.app", None), ("worker.app", "http://proxy.example")],
)
def test_macos_is_never_asked_for_proxies_and_a_named_one_holds(tmp_path, module, proxy):
    others = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
    run = subprocess.run(
        [sys.executable, "-c", AS_ON_MACOS, module],
        env={**others, "SHORTMARK_HOME": str(tmp_path), "HTTPS_PROXY": proxy or ""},
        capture_output=True,
        text=True,
    )
    assert (run.returncode, run.stdout.strip()) == (0, str(proxy)), run.stderr


def test_a_worker_gives_way_but_keeps_a_third_of_a_busy_neighbours_time(environment):
    def lowered_by():
        assert worker.poll() is None
        return os.getpriority(os.PRIO_PROCESS, worker.pid) - os.getpriority(os.PRIO_PROCESS, 0)

    if os.getpriority(os.PRIO_PROCESS, 0) > 10:
        pytest.skip("the tests' own priority leaves too little room below it")
    command = [sys.executable, "-m", *worker_program(Queue.TRAINING).arguments]
    with subprocess.Popen(command, env={**os.environ, **environment}, process_group=0) as worker:
        try:
            niceness = wait_until(lowered_by, "it lowers its priority")
        finally:
            os.killpg(worker.pid, signal.SIGKILL)
    # Linux weighs each step of niceness 1.25 times less.
    assert 1.25**-niceness > 1 / 3
