"""The command lines that act on a finding, quoted for the shell of this system."""

import re
import shlex
import sys
from typing import TypedDict

from aocstore.classes.refactoring.proposing import Finding
from aocstore.classes.storage import folders
from aocstore.store import Store

# PowerShell takes typographic single quotes for plain ones.
_SINGLE_QUOTE = re.compile("['\u2018-\u201b]")


class Commands(TypedDict):
    """The lines that apply a finding and that repeat each scan, for "sh" or "PowerShell"."""

    shell: str
    apply: str
    scans: list[str]


def commands(store: Store, finding: Finding) -> Commands:
    """Write the commands with absolute paths, so that they run in any folder."""
    shell = "PowerShell" if sys.platform == "win32" else "sh"

    def line(verb: str, *arguments: str) -> str:
        words = ["aocstore", "classes", verb, str(store.path.absolute()), *arguments]
        return " ".join(quoted_word(word, shell) for word in words)

    return Commands(
        shell=shell,
        apply=line("apply", finding.id, *([] if finding.safe else ["--force"])),
        scans=[
            line("scan", path, *(f"--exclude={glob}" for glob in globs))
            for path, globs in store.read_tables(folders.scanned).items()
        ],
    )


def quoted_word(word: str, shell: str) -> str:
    """Quote a word so that the shell passes it on as it is."""
    word = word.encode(errors="replace").decode()
    if shell == "sh":
        return shlex.quote(word)
    # Unquoted, an id such as 1e123456 would be a number.
    is_plain = re.fullmatch("(--)?[a-z]+", word)
    return word if is_plain else "'" + _SINGLE_QUOTE.sub(r"\g<0>\g<0>", word) + "'"
