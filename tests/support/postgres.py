"""A real PostgreSQL on loopback."""

import contextlib
import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.engines import find_free_port


def find_program_directory():
    """Return the directory of `pg_ctl`, which Debian does not put on the PATH, or None if it is not installed."""
    pg_ctl_path = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
    return pg_ctl_path and Path(pg_ctl_path).resolve().parent


class PostgresServer:
    def __init__(self, directory):
        self.directory, self.port = directory, find_free_port()

    def run_program(self, program, *arguments):
        user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        if user:
            shutil.chown(self.directory, user)
        command = [find_program_directory() / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self.directory, user=user, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        self.run_program("pg_ctl", "-l", "log", "-o", f"-h 127.0.0.1 -p {self.port} -k '' -F", "start")  # -F: no fsync

    def stop(self):
        self.run_program("pg_ctl", "-m", "immediate", "stop")

    def get_url(self, name):
        return f"postgresql://tester@127.0.0.1:{self.port}/{name}"

    def create_database(self):
        name = f"test_{secrets.token_hex(4)}"
        with psycopg.connect(self.get_url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.get_url(name)


@contextlib.contextmanager
def run_postgres():
    with tempfile.TemporaryDirectory() as directory:
        postgres = PostgresServer(directory)
        postgres.run_program("initdb", "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        postgres.start()
        try:
            yield postgres
        finally:
            postgres.stop()
