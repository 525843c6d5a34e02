"""Finds the project that a path belongs to, and reads `[tool.aocstore]` in its pyproject.toml."""

import os
import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from aocstore.classes.model.language import parent
from aocstore.errors import InputError
from aocstore.support.validation import quoted

PYPROJECT = "pyproject.toml"
_FORMATTERS = (".ruff.toml", "ruff.toml", PYPROJECT, ".flake8", "setup.cfg", "tox.ini")
_WIDTH = re.compile(rb"^(?:max[-_])?line[-_]length\s*=\s*(\d{2,3})\b", re.MULTILINE)
_FORMATTERS_WIDTH = 88
_LIST = "a list of strings"
_KEYS = {
    "baseline": "a string",
    "exclude": _LIST,
    "min-score": "a whole number from 0",
    "paths": _LIST,
    "roots": _LIST,
}


class Settings(NamedTuple):
    """A project's folder, or None outside any project, and the keys of its `[tool.aocstore]`."""

    folder: Path | None = None
    baseline: Path | None = None
    exclude: tuple[str, ...] = ()
    min_score: int | None = None
    paths: tuple[Path, ...] = ()
    roots: tuple[Path, ...] = ()


def read_pyproject(file: Path) -> dict[str, Any]:
    """Return the tables of a TOML file, or say what is wrong with it."""
    try:
        return tomllib.loads(file.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is not TOML in UTF-8: {error}") from None


def settings_at(path: Path) -> Settings:
    """Find the nearest `[tool.aocstore]`, or else the repository, or else the nearest project."""
    nearest = None
    for folder in [path, *path.parents]:
        file = folder / PYPROJECT
        if file.is_file():
            # Templates and test data hold broken files, which are no concern of ours.
            tools = read_pyproject(file).get("tool") if b"aocstore" in file.read_bytes() else None
            if isinstance(tools, dict) and "aocstore" in tools:
                return _settings(file, tools["aocstore"])
        if os.path.lexists(folder / ".git"):
            return Settings(folder)
        if not nearest and (file.is_file() or (folder / "setup.py").is_file()):
            nearest = None if (folder / "__init__.py").exists() else folder
    return Settings(nearest)


def line_widths() -> Callable[[str], int | None]:
    """Return a function that gives a folder's limit for lines, by its formatter or linter."""

    @cache
    def width(folder: str) -> int | None:
        for name in _FORMATTERS:
            with suppress(OSError):
                text = Path(f"{folder}/{name}").read_bytes()
                if found := _WIDTH.search(text):
                    return int(found[1])
                if b"[tool.ruff" in text or b"[tool.black" in text or "ruff" in name:
                    return _FORMATTERS_WIDTH
        return width(parent(folder)) if "/" in folder else None

    return width


def _settings(file: Path, table: object) -> Settings:
    if not isinstance(table, dict):
        raise InputError(f"{file}: expected tool.aocstore to be a table")
    for key, value in table.items():
        if key not in _KEYS:
            known = ", ".join(_KEYS)
            raise InputError(f"{file}: [tool.aocstore] has no key {quoted(key)}; use {known}")
        if not _fits(key, value):
            raise InputError(f"{file}: expected {_KEYS[key]} as {key}, not {quoted(value)}")
    folder = file.parent
    return Settings(
        folder,
        folder / table["baseline"] if "baseline" in table else None,
        tuple(table.get("exclude", ())),
        table.get("min-score"),
        tuple(folder / each for each in table.get("paths", ())),
        tuple(folder / each for each in table.get("roots", ())),
    )


def _fits(key: str, value: object) -> bool:
    if key == "min-score":
        return type(value) is int and value >= 0
    texts = value if _KEYS[key] == _LIST else [value]
    return isinstance(texts, list) and all(isinstance(t, str) and "\0" not in t for t in texts)
