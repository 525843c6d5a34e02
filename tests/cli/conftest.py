import json
import os
import subprocess
import sys
from contextlib import chdir

import pytest
from click.testing import CliRunner

import aocstore
from aocstore.cli import _run as run_command
from aocstore.cli.output import set_up_streams
from tests.cases import ROOT

SAMPLE = ROOT / "docs" / "samples" / "zoo.jsonl"


class CommandLine:
    """Runs the program in a folder of its own.

    A process spends most of its time on imports. So a command gets one only from `start`, with an
    `environment`, with a standard stream as a file, or if `spawns` is set. The examples in the docs
    run every command as a process.
    """

    def __init__(self, folder, spawns=False):
        self.folder, self.spawns = folder, spawns

    def start(self, *arguments, environment=(), **streams):
        inherited = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}
        process = subprocess.Popen(
            [sys.executable, "-m", "aocstore", *arguments],
            cwd=self.folder,
            env=inherited | {"COLUMNS": "120"} | dict(environment),
            encoding="utf-8",
            errors="surrogateescape",
            **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE) | streams,
        )
        process.stdin.reconfigure(newline="")  # Windows would turn each LF into CRLF.
        return process

    def run(self, *arguments, input="", status=0, environment=()):
        if self.spawns or environment or input or "-" in arguments:
            with self.start(*arguments, environment=environment) as process:
                out, err = process.communicate(input)
            actual = process.returncode
        else:
            actual, out, err = self._run_here(arguments)
        assert actual == status, err
        return subprocess.CompletedProcess(arguments, status, out, err)

    def _run_here(self, arguments):
        with chdir(self.folder), CliRunner().isolation(env={"COLUMNS": "120"}) as streams:
            set_up_streams()
            status = run_command(list(map(os.fspath, arguments)))
            sys.stdout.flush()
            out, err, _ = (stream.getvalue().decode(errors="surrogateescape") for stream in streams)
        return status, out, err

    def __call__(self, *arguments, **options):
        return self.run(*arguments, **options).stdout

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options))

    def refusal(self, *arguments, status=1, **options):
        result = self.run(*arguments, status=status, **options)
        assert result.stdout == ""
        [line] = result.stderr.splitlines()
        return line

    def store(self, rows):
        """Make s.db from a mapping of objects to their attributes."""
        with aocstore.open(self.folder / "s.db") as store:
            store.load(aocstore.Context(rows))


@pytest.fixture
def cli(tmp_path):
    return CommandLine(tmp_path)


@pytest.fixture
def zoo(tmp_path):
    """The sample as zoo.db, held open so that a test can look at what a command did."""
    with aocstore.open(tmp_path / "zoo.db") as store:
        store.load(aocstore.read(SAMPLE))
        yield store
