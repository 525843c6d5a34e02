from urllib.parse import quote

import pytest

from aocstore import InputError

NPM = {
    "": {
        "name": "shop",
        "version": "1.0.0",
        "workspaces": ["./packages/*"],
        "dependencies": {"old": "npm:debug@3", "debug": "4", "fast": "1"},
        "devDependencies": {"plugin": "1"},
        "optionalDependencies": {"fast": "1"},
    },
    "node_modules/@shop/util": {"link": True, "resolved": "packages/util"},
    "node_modules/gone": {"link": True, "resolved": "../gone"},
    "node_modules/debug": {"version": "4.0.0", "dependencies": {"ms": "2"}},
    "node_modules/old": {"name": "debug", "version": "3.0.0", "dependencies": {"ms": "1"}},
    "node_modules/old/node_modules/ms": {"version": "1.0.0"},
    "node_modules/ms": {"version": "2.0.0", "devDependencies": {"debug": "4"}},
    "node_modules/fast": {"version": "1.0.0", "optional": True, "dependencies": {"ms": "2"}},
    "node_modules/plugin": {
        "version": "1.0.0",
        "peerDependencies": {"debug": "4", "ms": "2", "@types/ms": "1"},
        "peerDependenciesMeta": {"ms": {"optional": True}},
    },
    "packages/util": {"name": "@shop/util", "dependencies": {"ms": "1", "@types/ms": "1"}},
    "packages/util/node_modules/ms": {"version": "1.0.0"},
    "packages/util/node_modules/@types/ms": {"version": "1.0.0"},
}

UV = """\
version = 1
requires-python = ">=3.10"

[[package]]
name = "app"
source = { editable = "." }
dependencies = [
    { name = "client", extra = ["all"] },
    { name = "num", version = "1.0", source = { registry = "r" }, marker = "os_name == 'nt'" },
    { name = "num", version = "2.0", source = { registry = "r" }, marker = "os_name != 'nt'" },
]
optional-dependencies = { pretty = [{ name = "rich" }] }
dev-dependencies = { test = [{ name = "runner" }] }
metadata = { requires-dist = [{ name = "rich", marker = "extra == 'pretty'" }] }

[[package]]
name = "client"
version = "1.0"

[package.optional-dependencies]
all = [{ name = "client", extra = ["all", "socks"] }]
socks = [{ name = "socks" }]
""" + "".join(
    f'[[package]]\nname = "{name}"\nversion = "{version}"\nsource = {{ registry = "r" }}\n'
    for name, version in [("num", 1.0), ("num", 2.0), ("rich", 1), ("runner", 1), ("socks", 1)]
)

POETRY = """\
[[package]]
name = "Web_Client"
version = "1.0"
python-versions = "*"

[package.dependencies]
"py.socks" = {version = ">=1", optional = true, markers = 'extra == "socks"'}
rich = {version = "*", optional = true}
fibre = {version = "^1", optional = true, markers = 'os_name == "nt" or extra == "async"'}
num = ">=1,<2 || >=2.0.dev0"
backport = {version = "*", python = "<3"}

[package.extras]
socks = ["py.socks (>=1)"]
pretty = ["Rich[all] (>=1)"]

[[package]]
name = "fibre"
version = "1.2"
markers = {main = 'python_version < "3.11"'}
dependencies = {num = "(>=1,<3)", my-app = {version = "9", python = ">3"}, setuptools = "*"}

[[package]]
name = "rich"
version = "1"

[package.dependencies]
num = [{version = "<2", markers = 'python_version < "3.11"'}, {version = "9", python = "<3"}]

[[package]]
name = "Py_Socks"
version = "1"

[[package]]
name = "num"
version = "1.0"
markers = 'python_version < "3.11"'

[[package]]
name = "num"
version = "2.0"
markers = 'python_version >= "3.11"'

[metadata]
lock-version = "2.1"
content-hash = "0"
"""

CARGO = """\
# A comment.
version = 4

[[package]]
name = "app"
version = "0.1.0"
dependencies = ["bits 1.0.0", "bits 2.0.0+x (registry+r)", "log"]

[[package]]
name = "bits"
version = "1.0.0"

[[package]]
name = "bits"
version = "2.0.0+x"

[[package]]
name = "log"
version = "0.4.0"
dependencies = ["bits 1.0.0"]
"""


@pytest.mark.parametrize("version", [2, 3])
def test_npm_resolves_as_node_does(graph, version):
    assert graph({"lock": {"lockfileVersion": version, "packages": NPM}}) == {
        "shop@1.0.0": {"@shop/util", "debug@3.0.0", "debug@4.0.0", "plugin@1.0.0"},
        "@shop/util": {"ms@1.0.0", "@types/ms@1.0.0"},
        "@types/ms@1.0.0": set(),
        "debug@3.0.0": {"ms@1.0.0"},
        "debug@4.0.0": {"ms@2.0.0"},
        "fast@1.0.0": {"ms@2.0.0"},
        "ms@1.0.0": set(),
        "ms@2.0.0": set(),
        "plugin@1.0.0": {"debug@4.0.0", "@types/ms@missing"},
    }


def test_npm_version_1(graph):
    old = {"version": "npm:debug@3", "requires": {"ms": "1", "fast": "1"}}
    top = {
        "old": old | {"dependencies": {"ms": {"version": "1"}}},
        "fast": {"version": "1", "optional": True, "requires": {"ms": "2"}},
        "ms": {"version": "2"},
    }
    assert graph({"lock": {"name": "shop", "lockfileVersion": 1, "dependencies": top}}) == {
        "shop": {"debug@3"},
        "debug@3": {"ms@1"},
        "fast@1": {"ms@2"},
        "ms@1": set(),
        "ms@2": set(),
    }


def test_uv_gives_an_extra_to_whoever_requests_it(graph):
    found = graph({"lock": UV})
    assert found.pop("app") == {"client@1.0", "num@1.0", "num@2.0", "runner@1", "socks@1"}
    assert len(found) == 6
    assert not any(found.values())


@pytest.mark.parametrize(
    "project",
    [
        """
        [project]
        name = "My.App"
        version = "1"
        dependencies = ["web-client[socks]>=1"]
        optional-dependencies = {more = ["fibre"], pretty = ["web-client[pretty]"]}
        [dependency-groups]
        dev = ["my-app[pretty]", {include-group = "test"}]
        test = ["stale"]
        """,
        """
        [tool.poetry]
        name = "My.App"
        version = "1"
        dev-dependencies = {stale = "*"}
        group.dev.dependencies.web-client = {version = "~1.0", extras = ["Pretty"]}
        [tool.poetry.dependencies]
        python = "^3.10"
        web-client = {version = "^1", extras = ["socks"]}
        fibre = {version = "*", optional = true}
        """,
    ],
    ids=["standard", "poetry's own"],
)
def test_poetry_takes_the_root_from_the_project_file(graph, project):
    assert graph({"poetry.lock": POETRY, "pyproject.toml": project}) == {
        "my-app@1": {"web-client@1.0", "py-socks@1", "rich@1", "stale@missing"},
        "web-client@1.0": {"fibre@1.2", "num@1.0", "num@2.0"},
        "fibre@1.2": {"num@1.0", "my-app@1"},
        "rich@1": {"num@1.0"},
        "py-socks@1": set(),
        "num@1.0": set(),
        "num@2.0": set(),
    }


def test_poetry_without_the_project_file_warns(graph, caplog):
    assert len(graph({"poetry.lock": POETRY})) == 6
    assert "no pyproject.toml beside it" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        CARGO,
        CARGO.replace("version = 4\n\n[[package]]", "[root]") + '[metadata]\n"checksum a" = ""',
    ],
    ids=["4", "1"],
)
def test_cargo(graph, text):
    assert graph({"lock": text}) == {
        "app@0.1.0": {"bits@1.0.0", "bits@2.0.0+x", "log@0.4.0"},
        "bits@1.0.0": set(),
        "bits@2.0.0+x": set(),
        "log@0.4.0": {"bits@1.0.0"},
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CARGO.replace('["bits 1.0.0"]', '["bits"]'), r":17: 'bits' names several .*package\[3\]"),
        (CARGO.replace('"log"]', '"gone"]'), ":4: 'gone' names no package"),
        (CARGO.replace('name = "log"', 'name = ""').replace(', "log"', ""), ":17: .* empty"),
        (CARGO.replace('version = "0.4.0"', ""), ':17: the key "version" is missing'),
        (CARGO.replace("version = 4", "version = 9"), ":1: expected the lock version"),
        (CARGO.replace('name = "log"', "<<<<<<< HEAD"), ":18: malformed TOML at column 1"),
        (CARGO[:-5], ":20: malformed TOML"),
        (UV.replace('name = "socks" }', 'name = "x" }'), ":20: 'x' names no package"),
        (UV.replace('[{ name = "socks" }]', '["socks"]'), ":20: expected a table, not 'socks'"),
        (POETRY.partition("[metadata]")[0], 'the key "metadata" is missing'),
        (POETRY.replace('"^1"', '"one"'), r":6: .*one.*dependencies\.fibre"),
        (POETRY.replace("os_name ==", "os_name is"), r":6: .*dependencies\.fibre"),
        (POETRY.replace('extra == "socks"', 'extra == "a,b"'), ":1: a marker .* evaluated"),
        ('[package]\nname = "a"', ":1: this TOML is not"),
        ('[metadata]\nlock_version = "4"\n[[package]]\nname = "a"', ":1: this TOML is not"),
        ('[project]\nname = "a"', ": a project file is read only with its poetry.lock"),
        ("lockfileVersion: '9.0'", ": pnpm's lock is not read"),
        ('# yarn lockfile v1\n"@a/b@^1", "@a/b@^1.2":', ": Yarn's lock is not read"),
        ("requests[socks]==2.0", ": pip's list of requirements is not read"),
        ("-e ../lib", ": pip's list of requirements is not read"),
        ({"lockfileVersion": 4}, ":1: expected the lockfile version"),
        ({"lockfileVersion": 3, "packages": {"a": {"dependencies": []}}}, "not a list, at .*a.dep"),
        ('{\n"lockfileVersion": 3,\n"packages": {', ":3: malformed JSON .* cut short"),
        ('{\n"name": "a"\n}', ":1: this JSON is not"),
    ],
    ids=lambda value: "" if len(str(value)) > 60 else None,
)
def test_a_malformed_lock_is_refused_with_its_place(graph, content, cause):
    with pytest.raises(InputError, match=f"^[^\n]*lock[^\n]*{cause}"):
        graph({"lock": content})


@pytest.mark.parametrize(
    ("patterns", "members"),
    [
        (["{apps,libs}/*"], {"a", "b"}),
        (["./libs/*/"], {"b"}),
        (["**", "!./apps/a"], {"b", "c"}),
        (["libs\\*", "../d"], {"b", "d"}),
    ],
)
def test_npm_matches_workspaces_as_globs(graph, patterns, members):
    packages = {"": {"name": "root", "workspaces": patterns}}
    for folder in "apps/a", "libs/b", "libs/b/c", "../d":
        packages |= {folder: {}, f"node_modules/{folder[-1]}": {"link": True, "resolved": folder}}
    assert graph({"lock": {"lockfileVersion": 3, "packages": packages}})["root"] == members


def test_a_link_out_of_the_project_does_not_see_its_packages(graph):
    packages = {
        "../lib": {"dependencies": {"ms": "1", "own": "1"}, "devDependencies": {"test": "1"}},
        "../lib/node_modules/own": {"version": "1.0.0"},
        "node_modules/ms": {"version": "2.0.0"},
    }
    assert graph({"lock": {"lockfileVersion": 3, "packages": packages}})["lib"] == {"own@1.0.0"}


@pytest.mark.parametrize(
    ("url", "kept"),
    [
        ("git+https://me:se@cret@git.example/a.git#1f", "git+https://git.example/a.git#1f"),
        ("https://files.example/@a/b.tgz?token=secret", "https://files.example/@a/b.tgz"),
    ],
)
def test_a_url_as_a_version_loses_its_secrets(graph, url, kept):
    lock = {"lockfileVersion": 1, "name": "root", "dependencies": {"a": {"version": url}}}
    assert graph({"lock": lock}) == {"root": {f"a@{kept}"}, f"a@{kept}": set()}
    part = {"name": "a", "purl": f"pkg:npm/a@{quote(url, safe='')}"}
    assert graph({"bom": {"bomFormat": "CycloneDX", "components": [part]}}) == {f"a@{kept}": set()}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("version = 1\n" + "a." * 100 + "b = 1", ":2: a key has more than 100 parts"),
        ({"lockfileVersion": 3, "packages": {"a/" * 301: {}}}, "more than 300 levels"),
        ({"lockfileVersion": 1, "dependencies": {"a/" * 301: {}}}, "more than 300 levels"),
        ({"lockfileVersion": 3, "packages": {"a\nb": 1}}, r"packages\['a\\nb'\]\Z"),
    ],
    ids=["dotted key", "folder", "nested folder", "line break"],
)
def test_an_odd_key_is_refused_in_one_short_line(graph, content, cause):
    with pytest.raises(InputError, match=cause) as error:
        graph({"lock": content})
    assert "\n" not in str(error.value) and len(str(error.value)) < 500
