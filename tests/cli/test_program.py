import os
import pty
import re
from contextlib import suppress

import pytest


@pytest.mark.parametrize(
    "arguments", [["dance"], ["add", "s.db"], ["verify", "s.db", "--algorithm", "magic"]]
)
def test_a_wrong_call_is_one_line_with_status_2(cli, arguments):
    assert "--help" in cli.refusal(*arguments, status=2)


def test_a_closed_pipe_ends_quietly(cli, zoo):
    reader, writer = os.pipe()
    os.close(reader)
    with cli.start("show", "zoo.db", stdout=writer) as process:
        os.close(writer)
        assert (process.stderr.read(), process.wait()) == ("", 141)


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


def test_long_work_shows_a_status_on_a_terminal(cli):
    screen, terminal = pty.openpty()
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
