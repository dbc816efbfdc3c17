"""Shortmark as separate processes, started by the commands that production uses."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import requests

from lti_app.cli.programs import scheduler_program, web_program, worker_program
from lti_app.core.settings import Settings
from lti_app.db.queue import Queue, queues_in_use
from tests.support.site import wait_until


def processes_in(session_id):
    """The /proc folders of the live processes in a session."""

    def is_alive_in_session(folder):
        try:
            stat = (folder / "stat").read_text()
        except OSError:
            return False
        state, _parent, _group, session = stat.rpartition(") ")[2].split()[:4]
        return state != "Z" and int(session) == session_id

    return list(filter(is_alive_in_session, Path("/proc").glob("[0-9]*")))


class Deployment:
    """The processes, by name: web, scheduler, and one for each queue. Each can be killed."""

    def __init__(self, environment, port, log, grading_workers=1, processes=1):
        self.environment = {**os.environ, **environment}
        self.port, self.log = port, log
        queues = queues_in_use(Settings.from_environment(environment))
        self.programs = {
            "web": web_program("127.0.0.1", port, processes),
            "scheduler": scheduler_program(),
            **{queue.value: worker_program(queue) for queue in queues},
            "grading": worker_program(Queue.GRADING, processes),
            **{
                f"grading-{n}": worker_program(Queue.GRADING) for n in range(2, grading_workers + 1)
            },
        }
        self.processes = {}

    def __enter__(self):
        for name in self.programs:
            self.start(name)
        return self

    def __exit__(self, *_):
        for name in list(self.processes):
            self.kill(name)

    def use_worker_app(self, module):
        for name, program in self.programs.items():
            if "worker" in program.arguments:
                arguments = [each.replace("worker.app", module) for each in program.arguments]
                self.programs[name] = replace(program, arguments=arguments)

    def start(self, name):
        program = self.programs[name]
        with self.log.open("ab") as log:
            self.processes[name] = subprocess.Popen(
                [sys.executable, "-m", *program.arguments],
                env={**self.environment, **program.environment},
                stdout=log,
                stderr=log,
                process_group=0,
            )

    def kill(self, name):
        process = self.processes.pop(name)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def restart(self, name):
        self.kill(name)
        self.start(name)

    def wait_for_web(self):
        def is_ready():
            assert self.processes["web"].poll() is None, self.log.read_text()
            with suppress(requests.RequestException):
                return requests.get(f"http://127.0.0.1:{self.port}/readyz", timeout=5).ok

        wait_until(is_ready, "the web server answers")
