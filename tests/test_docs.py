"""Runs the examples in the README and in docs/, each page from top to bottom in a fresh folder.

In a `console` block, `$ ` starts a command, `> ` continues it, and the rest is its output: standard
output, and standard error too if it fails. `python` and `pycon` blocks are doctests if they have
`>>>`, and else just run. In output, `...` stands for any text. `sh` and other blocks do not run.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys

import click
import pytest

from aocstore.cli import commands
from tests.cases import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A folder with the samples, where `scripts/run` and `aocstore` start the code under test."""
    shutil.copytree(ROOT / "docs" / "samples", tmp_path / "docs" / "samples")
    scripts = tmp_path / "scripts"
    scripts.mkdir()
    for name in ("run", "aocstore"):
        (scripts / name).write_text(
            f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m aocstore "$@"'
        )
        (scripts / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(scripts), prepend=os.pathsep)
    monkeypatch.setenv("COLUMNS", "120")
    monkeypatch.chdir(tmp_path)


def run_console(block):
    examples = COMMAND.findall(block)
    assert examples, f"a console block has no command:\n{block}"
    for command, expected in examples:
        script = command.replace("\n> ", "\n")
        result = subprocess.run(script, shell=True, input="", capture_output=True, text=True)
        actual = result.stdout + (result.stderr if result.returncode else "")
        if not doctest.OutputChecker().check_output(expected, actual, FLAGS):
            pytest.fail(f"$ {command}expected:\n{expected}actual:\n{actual}")
        assert not result.returncode or "..." not in expected, f"$ {command}failed:\n{actual}"


def run_python(block, variables, page):
    if ">>>" not in block:
        exec(compile(block, page.name, "exec"), variables)
        return
    test = doctest.DocTestParser().get_doctest(block, variables, page.name, None, 0)
    report = []
    doctest.DocTestRunner(verbose=False, optionflags=FLAGS).run(
        test, out=report.append, clear_globs=False
    )
    assert not report, "".join(report)
    variables.update(test.globs)


@each_page
def test_examples_give_their_output(page, checkout):
    variables = {}
    for language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "console":
            run_console(block)
        elif language in ("python", "pycon"):
            run_python(block, variables, page)


def anchors(page):
    """Name the headings of a page as GitHub does."""
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text(encoding="utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, *ROOT.glob("C*.md")], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings_and_the_readme_lists_the_page(page):
    text = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
    readme = PAGES[0].read_text(encoding="utf-8")
    assert page == PAGES[0] or f"]({page.relative_to(ROOT).as_posix()})" in readme


def each_command(group, prefix):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from each_command(command, f"{prefix} {name}")
        else:
            yield pytest.param(f"{prefix} {name}", command, id=f"{prefix} {name}")


@pytest.mark.parametrize(("call", "command"), list(each_command(commands, "aocstore")))
def test_each_command_and_option_is_documented(call, command):
    reference = (ROOT / "docs" / "cli.md").read_text(encoding="utf-8")
    assert f"| `{call.split()[1]} " in reference
    pages = [page.read_text(encoding="utf-8") for page in PAGES]
    examples = [page for page in pages if re.search(f"^(\\$ )?{call} ", page, re.MULTILINE)]
    assert examples
    reference += "".join(examples)
    assert command.help
    for option in command.params:
        if isinstance(option, click.Option):
            assert option.help and f"`{option.opts[0]}" in reference, option.opts
