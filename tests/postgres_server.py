"""A real PostgreSQL of the test's own, on a free loopback port."""

import os
import shutil
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg

from model_servers import free_port
from workspace import lacking

PASSWORD = "pa55 w@rd"
_NOBODY = 65534


class PostgresServer:
    def __init__(self, *, is_durable=False):
        found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        self._programs = Path(found or lacking("PostgreSQL is not installed")).resolve().parent
        self._folder = Path(tempfile.mkdtemp())
        # It refuses to run as root.
        self._as_user = {"user": _NOBODY, "group": _NOBODY} if os.geteuid() == 0 else {}
        self._is_durable = is_durable
        self._numbers = count()
        self.port = free_port()

    def _run(self, program, *arguments):
        command = [self._programs / program, "--pgdata", self._folder / "data", *arguments]
        subprocess.run(command, check=True, cwd=self._folder, stdout=subprocess.DEVNULL, **self._as_user)

    def __enter__(self):
        if self._as_user:
            shutil.chown(self._folder, _NOBODY)
        self._run("initdb", "--no-sync", "--username=admin", "--auth=trust", "--encoding=UTF8", "--no-locale")
        rules = ("host all guarded 127.0.0.1/32 scram-sha-256", "host all all 127.0.0.1/32 trust")
        (self._folder / "data/pg_hba.conf").write_text("\n".join(rules))
        self.start()
        sql(self.url("postgres"), f"CREATE ROLE guarded LOGIN PASSWORD '{PASSWORD}'")
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k '' -c timezone=Asia/Tokyo -c fsync={self._is_durable}"
        self._run("pg_ctl", "start", "--wait", "--log=log", "--options", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=fast")

    def url(self, database):
        return f"postgresql://admin@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"test{next(self._numbers)}"
        sql(self.url("postgres"), f"CREATE DATABASE {name} OWNER guarded")
        return self.url(name)


def sql(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None
