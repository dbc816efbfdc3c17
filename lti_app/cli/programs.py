"""The command line of each of Shortmark's processes."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field

from lti_app.core.settings import MAX_READER_CONCURRENCY, Settings
from lti_app.db.queue import Queue, queues_in_use

WEB_THREADS = 8
# Enough that three slow institutions, each with all its deliveries in flight, leave some free.
DELIVERY_THREADS = 14
# The grader spreads answers over the cores itself, and NumPy's own threads would spin beside it.
_ONE_BLAS_THREAD = {"OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Program:
    name: str
    # What follows `python -m`.
    arguments: list[str]
    environment: Mapping[str, str] = field(default_factory=dict)


def web_program(host: str, port: int, processes: int = 1) -> Program:
    options = [f"--bind={host}:{port}", f"--workers={processes}", f"--threads={WEB_THREADS}"]
    # A proxy may reuse an idle connection just as it is closed, which would fail a submission.
    options += ["--keep-alive=0", "--config=python:lti_app.web.gunicorn_hooks"]
    # A process that is killed for being slow takes the submissions that it has accepted with it.
    options += ["--timeout=300"]
    # There is no access log, as a registration's address holds its tokens.
    quiet = ["--log-level=warning", "--no-control-socket"]
    return Program("web", ["gunicorn", *options, *quiet, "lti_app.wsgi:app"])


def worker_program(queue: Queue, processes: int = 1) -> Program:
    arguments = ["celery", "--quiet", "--app=worker.app", "worker", f"--queues={queue}"]
    arguments += ["--loglevel=warning", "--without-gossip", "--without-mingle"]
    arguments += ["--without-heartbeat", f"--hostname={queue}@%h"]
    if queue is Queue.DELIVERY:
        arguments += ["--pool=threads", f"--concurrency={DELIVERY_THREADS}"]
    elif queue is Queue.OPINIONS:
        # Threads start as they are needed, and the database limits the requests that are out.
        arguments += ["--pool=threads", f"--concurrency={MAX_READER_CONCURRENCY}"]
    else:
        arguments += ["--pool=prefork", f"--concurrency={processes}"]
    threads = os.environ.get("OMP_NUM_THREADS") or str(max(_cores() // processes, 1))
    return Program(f"{queue} worker", arguments, {"OMP_NUM_THREADS": threads, **_ONE_BLAS_THREAD})


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def scheduler_program() -> Program:
    return Program(
        "scheduler", ["celery", "--quiet", "--app=worker.app", "beat", "--loglevel=warning"]
    )


def all_workers(settings: Settings) -> list[Program]:
    return [*map(worker_program, queues_in_use(settings)), scheduler_program()]
