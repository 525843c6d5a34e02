"""A folder that appears whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from aocstore.errors import InputError
from aocstore.support.atomic_file import sync


@contextmanager
def drafting_folder(path: str, contents: str, pattern: str) -> Iterator[Path]:
    """Give an empty folder beside `path`, which is renamed to it if the block succeeds.

    An empty folder at `path` becomes the draft itself. So it keeps its owner and permissions, and
    one that cannot be renamed is refused before any work is done. A failure deletes only the files
    that match `pattern`, and an `OSError` becomes an `InputError`.
    """
    try:
        yield from _drafting(path, contents, pattern)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None


def _drafting(path: str, contents: str, pattern: str) -> Iterator[Path]:
    target = Path(os.path.realpath(path))
    existed = target.exists()
    if existed and (not target.is_dir() or any(target.iterdir())):
        cause = "is not empty" if target.is_dir() else "is a file"
        raise InputError(f"{path} {cause}; name a new or empty folder for the {contents}")
    draft = target.with_name(f"{target.name[:60]}.{os.urandom(6).hex()}.partial")
    if existed:
        try:
            target.rename(draft)
        except OSError as error:
            raise InputError(
                f"{path} cannot be renamed while it is filled ({error.strerror}); "
                "name a new folder inside it"
            ) from None
    else:
        draft.mkdir()
    try:
        yield draft
        draft.rename(target)
    except BaseException:
        with suppress(OSError):
            _withdraw(draft, pattern, target if existed else None)
        raise
    if os.name != "nt":  # Windows cannot open a folder.
        sync(target.parent)


def _withdraw(draft: Path, pattern: str, home: Path | None) -> None:
    """Delete the files, and then the folder unless it has a `home` to go back to."""
    # Under another name, the folder is out of reach of the tasks that still run elsewhere.
    stopped = draft.rename(draft.with_suffix(".stopped"))
    for file in stopped.glob(pattern):
        file.unlink(missing_ok=True)
    if home:
        stopped.rename(home)
    else:
        stopped.rmdir()
