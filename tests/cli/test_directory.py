import json

import pytest

from tests.cases import ROOT

SAMPLE = str(ROOT / "docs" / "samples" / "mail.jsonl")


@pytest.fixture
def ask(cli):
    cli("directory", "import", "s.db", SAMPLE)
    return lambda command, *arguments: cli.json("directory", command, "s.db", *arguments)


def test_answers_for_programs(ask):
    assert ask("find", "--provides", "imaps", "--tag", "relay") == {
        "components": [],
        "nearest": {"imaps": ["tinysend", "postbox"], "relay": ["safemail"]},
    }
    assert ask("substitutes", "tinysend") == [{"name": "postbox", "extra": ["libtls"], "broken": 0}]
    assert ask("impact", "libtls")["direct"] == ["postbox", "safemail"]


def test_why_tells_a_removed_component_from_an_unbroken_one(cli, ask):
    why = "directory", "impact", "s.db", "libtls", "--why"
    assert cli(*why, "libtls") == "libtls is itself removed.\n"
    assert cli(*why, "libc") == "libc does not break.\n"


def test_check_fails_while_a_requirement_is_unmet(cli, ask):
    result = cli.run("directory", "check", "s.db", "--json", status=1)
    assert json.loads(result.stdout) == [{"component": "webmail", "requirement": "imap"}]


def test_a_status_file_is_judged_by_versions_and_architectures(cli):
    packages = [
        "Package: app\nArchitecture: all\nDepends: libfoo (>= 2.0), libbar",
        "Package: libfoo\nArchitecture: amd64\nVersion: 1.0",
        "Package: game\nArchitecture: i386\nDepends: libbar",
        "Package: libbar\nArchitecture: amd64\nMulti-Arch: same\nEssential: yes",
    ]
    cli("directory", "import", "s.db", "-", input="\n\n".join(packages))
    unmet = cli("directory", "check", "s.db", status=1)
    assert unmet == "app requires libfoo (>= 2.0)\ngame requires libbar\n"
    impact = cli.json("directory", "impact", "s.db", "libfoo", "libbar")
    assert impact == {"direct": ["app"], "total": ["app"], "essential": ["libbar"]}


def test_an_import_of_nothing_says_so(cli):
    assert "no components" in cli.run("directory", "import", "new.db", "-", input="").stderr


def test_a_refused_import_changes_nothing(cli, ask):
    lines = '{"name": "new"}\n{"name": 7}\n'
    assert "<stdin>:2:" in cli.refusal("directory", "import", "s.db", "-", input=lines)
    assert "drop them all" in cli.refusal("directory", "import", "s.db", "-", "--drop-missing")
    assert "new" not in ask("find")["components"]
    assert "aocstore directory" in cli.refusal("add", "s.db", "libc", "--replace")


def test_a_substitute_that_needs_the_original_says_so(cli, ask):
    ask("register", "default-smtp", "--provides", "smtp", "--requires", "tinysend")
    assert "tinysend itself" in cli("directory", "substitutes", "s.db", "tinysend")


def test_a_question_to_a_store_without_components_gets_a_note(cli, zoo):
    assert "zoo.db has no components" in cli.run("directory", "check", "zoo.db").stderr
    cli("directory", "register", "zoo.db", "gawk")
    assert not cli.run("directory", "check", "zoo.db").stderr
