"""Starts Shortmark's processes, restarts any that die, and stops them all together."""

import ctypes
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from types import FrameType

import click
import requests

from lti_app.cli.programs import Program
from lti_app.core.errors import Refusal

STOP_SECONDS = 5
RESTART_SECONDS = 2


class Supervisor:
    """A context in which the programs run. Ctrl-C, or being told to stop, leaves it quietly."""

    def __init__(self, programs: list[Program], environment: Mapping[str, str]) -> None:
        self._programs = programs
        self._environment = environment
        self._running: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> "Supervisor":
        _on_stop_signals(_interrupt)
        for program in self._programs:
            self._start(program)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        _on_stop_signals(signal.SIG_IGN)
        for process in self._running.values():
            process.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        for process in self._running.values():
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(deadline - time.monotonic(), 0))
            _kill_group(process)
        return kind is KeyboardInterrupt

    def wait_for(self, url: str) -> None:
        """Return once the address answers."""
        while True:
            for name, process in self._running.items():
                if process.poll() is not None:
                    raise click.ClickException(f"The {name} stopped while starting.")
            with suppress(requests.RequestException):
                if requests.get(url, timeout=5, proxies={"http": ""}).ok:
                    return
            time.sleep(0.1)

    def watch(self) -> None:
        while True:
            time.sleep(RESTART_SECONDS)
            for program in self._programs:
                process = self._running[program.name]
                if process.poll() is not None:
                    click.echo(f"The {program.name} stopped. Starting it again.", err=True)
                    _kill_group(process)
                    self._start(program)

    def _start(self, program: Program) -> None:
        self._running[program.name] = subprocess.Popen(
            [sys.executable, "-m", *program.arguments],
            env={**self._environment, **program.environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            # Its own group, so that its children can be stopped with it.
            process_group=0,
            preexec_fn=_stop_with_parent,
        )


def _stop_with_parent() -> None:
    """Have Linux stop this process if the supervisor is killed outright."""
    if sys.platform == "linux":
        set_parent_death_signal = 1
        ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGTERM)


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _interrupt(_number: int, _frame: FrameType | None) -> None:
    raise KeyboardInterrupt


def _on_stop_signals(handler: Callable[[int, FrameType | None], None] | signal.Handlers) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, handler)


def claim_port(host: str, port: int) -> int:
    """Check that a port is free, or with 0 find one that is."""
    try:
        with socket.create_server((host, port)) as server:
            return server.getsockname()[1]
    except OSError as error:
        raise Refusal(f"Cannot listen on {host}:{port}: {error.strerror}.") from error
