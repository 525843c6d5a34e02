"""Tells the files that people write from those that tools do, where a finding is of no use."""

import os
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

_HEAD = 2000  # Bytes.
_CODE = re.compile(rb"^(import|from|class|def|package|public) ", re.MULTILINE)
_NOTICE = re.compile(
    rb"@generated|do not (edit|modify)|don't edit"
    rb"|\bthis (\w+ )?(file|module|code) (is|was|has been) (auto\w*|machine)?[- ]?generated"
    rb"|^\W*((file|code) )?(auto\w*|machine)?[- ]?generated (by|from|with|using|code|file)\b"
    rb"|^\W*auto(matically)?[- ]?generated\W*$",
    re.IGNORECASE | re.MULTILINE,
)


def says_generated(content: bytes) -> bool:
    """Tell whether the comments before the first code of a file say that a tool wrote it."""
    head = content[:_HEAD]
    # Searching a licence for the whole pattern would take a tenth as long as parsing the file.
    has_word = any(word in head.lower() for word in (b"generated", b"edit", b"not modify"))
    return has_word and bool(_NOTICE.search(_CODE.split(head, maxsplit=1)[0]))


def ignored_by_git(paths: Iterable[str]) -> set[str]:
    """List the files and folders that git ignores inside these paths, but never a path itself."""
    # A repository's settings could name a program as its monitor, and a scan must run none.
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--others", "--ignored"]
    command += ["--exclude-standard", "--directory"]
    found = set()
    for folder in filter(Path.is_dir, map(Path, paths)):
        try:
            answer = subprocess.run(command, cwd=folder, input=b"", capture_output=True, check=True)
        except OSError, subprocess.CalledProcessError:
            continue  # There is no git, or no repository.
        inside = {folder / os.fsdecode(name) for name in answer.stdout.split(b"\0")}
        found |= {each.as_posix() for each in inside - {folder}}
    return found
