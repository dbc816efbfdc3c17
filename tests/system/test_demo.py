import re
import signal
import subprocess
import sys

import pytest
import requests

from lti_app.practice.control_client import Control
from tests.support.deployment import processes_in
from tests.support.site import wait_until

COMMAND = [sys.executable, "-m", "lti_app.cli", "demo"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.long
def test_the_demo_marks_a_class_and_ctrl_c_stops_every_process():
    with subprocess.Popen(
        COMMAND, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as demo:
        try:
            address = next(m[0] for line in demo.stdout if (m := re.search(r"http://\S+", line)))
            assert "Cells and how they work" in requests.get(address, timeout=30).text
            assert len(Control(address).activities()) == 2
            wait_until(lambda: Control(address).gradebook(1), "a sure score has arrived")
            assert len(processes_in(demo.pid)) >= 7
        finally:
            demo.send_signal(signal.SIGINT)
        assert demo.wait(timeout=60) == 0
    wait_until(lambda: not processes_in(demo.pid), "every process has gone", seconds=10)
