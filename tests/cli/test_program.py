import os
import re
import signal
import subprocess
import sys
from contextlib import closing, suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

import aocstore
from tests.cli.conftest import CommandLine
from tests.platforms import IS_POSIX, posix_only


@pytest.fixture
def cli(tmp_path):
    return CommandLine(tmp_path, spawns=True)


@pytest.mark.parametrize(
    "arguments", [["dance"], ["add", "s.db"], ["verify", "s.db", "--algorithm", "magic"]]
)
def test_a_wrong_call_is_one_line_with_status_2(cli, arguments):
    assert "--help" in cli.refusal(*arguments, status=2)


@pytest.mark.parametrize("command", [["show", "zoo.db"], ["export", "zoo.db", "-"]])
def test_a_closed_pipe_ends_quietly(cli, zoo, command):
    reader, writer = os.pipe()
    os.close(reader)
    with cli.start(*command, stdout=writer) as process:
        os.close(writer)
        assert (process.stderr.read(), process.wait()) == ("", 141)


def test_a_pipe_gets_utf_8_and_line_feeds(cli):
    cli.store({"猫😀": ["é"]})
    for command, stream, expected in [
        (["find", "s.db", "é"], "stdout", "猫😀\n"),
        (["concepts", "s.db", "--json"], "stdout", '{"extent": ["猫😀"], "intent": ["é"]}\n'),
        (["export", "s.db", "-", "--to", "csv"], "stdout", ",é\n猫😀,X\n"),
        (["show", "s.db", "犬"], "stderr", "there is no object or attribute '犬'\n"),
    ]:
        with cli.start(*command) as process:
            assert getattr(process, stream).buffer.read() == expected.encode()


def test_the_null_device_can_be_written_and_read(cli, zoo):
    assert "Wrote the context" in cli("export", "zoo.db", os.devnull, "--to", "csv")
    assert cli("apply", "zoo.db", os.devnull) == ""
    assert aocstore.read(os.devnull, "jsonl").objects == ()


@pytest.mark.skipif(IS_POSIX, reason="only Windows reserves names")
def test_a_name_that_windows_takes_for_a_device_is_refused(cli, zoo):
    assert "reserves this name" in cli.refusal("export", "zoo.db", "nul.csv")


def test_the_service_sends_its_page_and_stops_on_a_signal(cli, zoo):
    pytest.importorskip("pydantic", reason="needs a DLL that Wine 8 lacks", exc_type=ImportError)
    # Windows cannot send Ctrl-C to one process, but it can send Ctrl-Break to a group.
    group = {} if IS_POSIX else {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    with cli.start("serve", "zoo.db", "--port", "0", **group) as process:
        try:
            address = urlsplit(process.stdout.readline())
            assert address.hostname == "127.0.0.1", process.stderr.read()
            with closing(HTTPConnection(address.netloc, timeout=30)) as connection:
                connection.request("GET", "/page/order/diagram/layout.js")
                assert connection.getresponse().headers.get_content_type() == "text/javascript"
            assert "--port" in cli.refusal("serve", "zoo.db", "--port", str(address.port))
            process.send_signal(signal.SIGINT if IS_POSIX else signal.CTRL_BREAK_EVENT)
            assert "Traceback" not in process.communicate(timeout=30)[1]
        finally:
            process.kill()


def test_names_survive_a_terminal_that_cannot_show_them(cli):
    cli.store({"猫": ["m"]})
    assert cli("find", "s.db", "m", environment={"PYTHONIOENCODING": "cp1252"}) == "\\u732b\n"


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "sqlalchemy", "rich"}),
        (["add", "zoo.db", "eel", "swims"], {"numba", "alembic", "rich"}),
        (["remove", "zoo.db", "owl"], {"numba", "alembic", "rich"}),
    ],
)
def test_slow_imports_wait_until_they_are_needed(cli, zoo, arguments, unwanted):
    log = cli.run(*arguments, environment={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = set(re.findall(r"\| +(\w+)", log))
    assert "click" in imported and not imported & unwanted


@posix_only("a pseudo-terminal")
def test_long_work_shows_a_status_on_a_terminal(cli):
    screen, terminal = os.openpty()
    arguments = ["import", "s.db", "-", "--format", "fimi"]
    with cli.start(*arguments, stderr=terminal, environment={"TERM": "xterm"}) as process:
        os.close(terminal)
        shown = b""
        while b"Reading <stdin>" not in shown:  # the work lasts until its input ends
            shown += os.read(screen, 1000)
        assert "+1 object" in process.communicate("a\n")[0]
    with suppress(OSError):  # how Linux ends a terminal's output
        while more := os.read(screen, 1000):
            shown += more
    os.close(screen)
    assert shown.endswith(b"\x1b[2K")  # erases the line


@posix_only("a pseudo-terminal")
def test_a_step_with_a_total_shows_a_bar():
    script = """
import logging, sys
from aocstore.cli.status import reporting
from aocstore.support.progress import report
with reporting():
    report(logging.getLogger("aocstore.store"), "Writing [bold]", 1500, 6000)
    sys.stdin.read()
"""
    screen, terminal = os.openpty()
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "100", "PYTHONUTF8": "1"}
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stderr=terminal, env=environment
    ):
        os.close(terminal)
        shown = b""
        while b"1,500 of 6,000" not in shown:
            shown += os.read(screen, 1000)
    os.close(screen)
    assert b"Writing [bold]" in shown and "━".encode() in shown
