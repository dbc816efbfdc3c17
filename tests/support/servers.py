"""Private PostgreSQL and Redis servers on loopback, which a test may also stop and start."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path
from uuid import uuid4

import psycopg

from lti_app.cli.processes import claim_port
from tests.support.site import wait_until


class Server:
    stop_signal = signal.SIGTERM

    def __init__(self):
        self.port = claim_port("127.0.0.1", 0)
        self.folder = Path(tempfile.mkdtemp(prefix="shortmark-"))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        self.process = self.spawn()
        wait_until(self.answers, f"{type(self).__name__} answers")

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()


class Postgres(Server):
    # Ends sessions without waiting for them.
    stop_signal = signal.SIGINT

    def __init__(self, *, durable=True):
        super().__init__()
        self.settings = ["-c", f"fsync={'on' if durable else 'off'}"]
        # Debian keeps the server's programs off the path.
        folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        initdb = shutil.which(
            "initdb", path=os.pathsep.join([*map(str, folders), *os.get_exec_path()])
        )
        assert initdb, "PostgreSQL is not installed"
        self.programs = Path(initdb).parent
        # PostgreSQL refuses to run as root.
        self.options = {"cwd": self.folder, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:
            shutil.chown(self.folder, "postgres")
            self.options["user"] = "postgres"
        setup = ["--username=shortmark", "--auth=trust", "--encoding=UTF8", "--no-sync"]
        subprocess.run([initdb, *setup, "data"], check=True, **self.options)

    def spawn(self):
        listen = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        command = [self.programs / "postgres", "-D", "data", *listen, *self.settings]
        return subprocess.Popen(command, stderr=subprocess.DEVNULL, **self.options)

    def url(self, name):
        return f"postgresql://shortmark@127.0.0.1:{self.port}/{name}"

    def answers(self):
        try:
            psycopg.connect(self.url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True

    def new_database(self, like="template1"):
        """Create a database as a copy of another's address, and return its own."""
        name = f"test_{uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2]}")
        return self.url(name)


class Redis(Server):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def spawn(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        return subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
