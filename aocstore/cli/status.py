"""Shows the library's log on standard error: warnings always, the current step on a terminal."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import click

from aocstore.cli.phrases import escaped

_MOMENT = 0.5  # seconds of work before a status appears


class _Step(NamedTuple):
    text: str
    done: int
    total: int | None


class _Status(logging.Handler):
    """Holds the latest step. rich is imported only when a step has lasted long enough to show."""

    def __init__(self) -> None:
        super().__init__()
        self._step: _Step | None = None
        self._timer: threading.Timer | None = None
        self._display = ExitStack()

    def emit(self, record: logging.LogRecord) -> None:
        message = escaped(record.getMessage())
        if record.levelno > logging.INFO or f"{record.name}.".startswith("aocstore.kernels."):
            self.clear()
            click.echo(message, err=True)
        else:
            self._step = _Step(message, getattr(record, "done", 0), getattr(record, "total", None))
        if self._step and self._timer is None and sys.stderr and sys.stderr.isatty():
            self._timer = threading.Timer(_MOMENT, self._show)
            self._timer.daemon = True
            self._timer.start()

    def _show(self) -> None:
        from rich.console import Console, RenderableType
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.spinner import Spinner
        from rich.table import Table
        from rich.text import Text

        spinner = Spinner("line")

        def current() -> Table:
            text, done, total = self._step or _Step("", 0, None)
            cells: list[RenderableType] = [spinner, Text(text, no_wrap=True, overflow="ellipsis")]
            if total:
                cells += ProgressBar(total, done, width=30), f"{done:,} of {total:,}"
            line = Table.grid(padding=(0, 1))
            line.add_row(*cells)
            return line

        live = Live(
            get_renderable=current,
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._display.enter_context(live)

    def clear(self) -> None:
        """Take the status off the screen until the next step."""
        if self._timer is not None:
            self._timer.cancel()
            self._timer.join()
            self._timer = None
            self._display.close()


status = _Status()


@contextmanager
def reporting() -> Iterator[None]:
    """Show the log while a command runs."""
    logger = logging.getLogger("aocstore")
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(status)
    try:
        yield
    finally:
        logger.removeHandler(status)
        logger.setLevel(level)
        status.clear()
