"""A real PostgreSQL server in a temporary folder.

`python -m tests.support.postgres -- COMMAND…` runs a command with RANKWATCH_TEST_POSTGRES naming one.
"""

import contextlib
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg
from ephemeral_port_reserve import reserve
from sqlalchemy import make_url

VARIABLE = "RANKWATCH_TEST_POSTGRES"


def program(name):
    """Debian keeps the server's programs off PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), key=lambda path: float(path.parts[-3]))
    found = debian[-1] if debian else shutil.which(name)
    if not found:
        raise FileNotFoundError(f"{name} was not found: install PostgreSQL")
    return str(found)


class Postgres:
    def __enter__(self):
        self.password, self._port = secrets.token_hex(12), reserve()
        self.url = f"postgresql://rankwatch:{self.password}@127.0.0.1:{self._port}/postgres"
        with contextlib.ExitStack() as stack:
            self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="rankwatch-postgres-")))
            # PostgreSQL refuses to run as root.
            self._user = "nobody" if os.geteuid() == 0 else None
            (self._folder / "password").write_text(self.password)
            if self._user:
                shutil.chown(self._folder, self._user)
                shutil.chown(self._folder / "password", self._user)
            login = ("-U", "rankwatch", "--pwfile=password", "-A", "scram-sha-256")
            self._run("initdb", "-D", "data", *login, "-E", "UTF8", "--locale=C.UTF-8", "--no-sync")
            self.start()
            stack.callback(self.stop)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k '' -c fsync=off"
        self._run("pg_ctl", "start", "-D", "data", "-l", "log", "-t", "120", "-o", options)

    def stop(self):
        if (self._folder / "data/postmaster.pid").exists():
            self._run("pg_ctl", "stop", "-D", "data", "-m", "fast")

    def _run(self, name, *arguments):
        command = [program(name), *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL)


@contextlib.contextmanager
def empty_database():
    """The URL of a new database on the server that RANKWATCH_TEST_POSTGRES names."""
    server, name = make_url(os.environ[VARIABLE]).set(drivername="postgresql"), f"test_{secrets.token_hex(6)}"
    with psycopg.connect(server.render_as_string(hide_password=False), autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield server.set(database=name).render_as_string(hide_password=False)
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def main(arguments):
    command = arguments[1:] if arguments[:1] == ["--"] else arguments
    if not command:
        return "usage: python -m tests.support.postgres -- COMMAND…"
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    try:
        with Postgres() as server:
            return subprocess.call(command, env={**os.environ, VARIABLE: server.url})
    except FileNotFoundError as error:
        return str(error)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
