"""The calls, commands and routes of the class analysis."""

import ast
import json
import shutil
import sysconfig
import warnings
from collections.abc import Iterator
from functools import partial
from hashlib import blake2b
from itertools import count
from pathlib import Path

import aocstore
from aocstore import classes
from aocstore.drawing import graphviz
from scripts.benchmarks.applications.bench import Bench, Job, each, get


def copy_sources(package: Path, folder: Path) -> None:
    for file in package.rglob("*.py"):
        target = folder / file.relative_to(package.parent)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, target)


def installed(size: int) -> Iterator[Path]:
    """Give this environment's packages, those densest in classes first, up to `size` bytes."""
    found = []
    for mark in Path(sysconfig.get_path("purelib")).glob("*/__init__.py"):
        text = b"".join(file.read_bytes() for file in mark.parent.rglob("*.py"))
        found.append((-text.count(b"\nclass ") / (len(text) + 1), mark.parent, len(text)))
    for _, package, length in sorted(found):
        if size > 0:
            yield package
        size -= length


def jobs(bench: Bench, folder: Path) -> Iterator[Job]:
    store, path, files = bench.store, bench.path, sorted(folder.rglob("*.py"))
    classes.scan(bench.other, folder)

    def facts() -> object:
        return list(map(json.loads, bench.column("SELECT facts FROM class_source")))

    def everything() -> object:
        return facts(), bench.rows("SELECT * FROM object"), bench.rows("SELECT * FROM concept")

    def into_new(action: str, source: Path) -> None:
        with aocstore.open(bench.new) as new:
            getattr(classes, action)(new, source)

    words = ["classes", "scan", bench.new, folder]
    yield Job("scan", each(_parse, files), partial(into_new, "scan", folder), words)
    edited, numbers = max(files, key=lambda file: file.read_bytes().count(b"\nclass ")), count()
    source = edited.read_bytes()
    yield Job(
        "scan after one edit",
        lambda: ([blake2b(file.read_bytes()) for file in files], _parse(edited), facts()),
        partial(classes.scan, store, folder),
        ["classes", "scan", path, folder],
        before=lambda: edited.write_bytes(source + b"\nclass Added%d: x = 1\n" % next(numbers)),
    )
    edited.write_bytes(source)
    classes.scan(bench.other, folder)

    for name, route in ("suggest", "findings"), ("interfaces", "interfaces"):
        call, words = partial(getattr(classes, name), store), ["classes", name, path]
        yield Job(name, everything, call, words, [get(f"classes/{route}")])
    best, picture = classes.suggest(bench.other)[0].id, path.with_name("finding.svg")
    call = partial(classes.find, store, best)
    yield Job("find", everything, call, requests=[get(f"classes/findings/{best}")])
    dot = partial(graphviz.save, "digraph {a -> b}", picture, "svg")
    call, words = partial(classes.draw, store, best, picture), ["classes", "draw", path, best]
    yield Job("draw", lambda: (everything(), dot()), call, [*words, picture])

    def restore() -> None:
        for dismissal in classes.dismissed(bench.other):
            classes.restore(bench.other, dismissal.id)

    call, words = partial(classes.dismiss, store, best), ["classes", "dismiss", path]
    yield Job("dismiss", lambda: (everything(), bench.commit()), call, [*words, best], (), restore)
    restore()
    listing, asking = (
        partial(bench.rows, "SELECT * FROM class_dismissal"),
        get("classes/dismissals"),
    )
    yield Job("dismissed", listing, partial(classes.dismissed, store), words, [asking])

    records = _exported(bench)

    def insert() -> None:
        read = map(json.loads, records.read_text().splitlines())
        bench.insert((r["class"], m["name"] + m["definition"]) for r in read for m in r["members"])

    words = ["classes", "import", bench.new, records]
    yield Job("import", insert, partial(into_new, "load", records), words)


def _parse(file: Path) -> int:
    with warnings.catch_warnings(action="ignore"):
        return len(ast.parse(file.read_bytes()).body)


def _exported(bench: Bench) -> Path:
    """Write the scanned classes as a tool for another language would."""
    context, path = bench.other.context(), bench.path.with_name("classes.jsonl")
    with path.open("w") as file:
        for name in context.objects:
            parts = [attribute.split("#") for attribute in sorted(context.intent([name]))]
            members = [{"name": member, "definition": text} for member, text in parts]
            print(json.dumps({"class": name, **context.data[name], "members": members}), file=file)
    return path
