"""Turns what the command would print on standard error into warnings, log records and a progress line."""

import logging
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ._load import HeptadWarning, InputError, MachineError, NumericalError

_log = logging.getLogger("heptad")


class ProgressLine:
    """One line on standard error that each call replaces. A short run never shows it."""

    quiet_seconds = 0.5

    def __init__(self) -> None:
        self._width = 0
        self._since = time.monotonic()

    def __call__(self, line: str) -> None:
        if not line:
            self._since = time.monotonic()
        elif time.monotonic() - self._since < self.quiet_seconds and line.startswith("["):
            return
        if line or self._width:
            print(f"\r{line:<{self._width}}", end="" if line else "\r", file=sys.stderr, flush=True)
            self._width = len(line)


def progress_line(wanted: bool | None) -> ProgressLine | None:
    """By default, progress shows in a terminal or a notebook."""
    if wanted is None:
        wanted = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return ProgressLine() if wanted else None


def warn(message: str) -> None:
    """Attribute a warning to the nearest caller outside this package."""
    level = 1
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(("heptad.", "contextlib")):
        frame = frame.f_back
        level += 1
    warnings.warn(message, HeptadWarning, stacklevel=level)


class Messages:
    """The compiled module appends to `pending`. `reword` takes out files that the user never saw."""

    def __init__(self, reword: Callable[[str], str]) -> None:
        self.pending: list[tuple[str, bytes]] = []
        self.reword = reword

    def take(self) -> list[tuple[str, str]]:
        taken = [(label, self.reword(text.decode(errors="replace"))) for label, text in self.pending]
        self.pending.clear()
        return taken

    @contextmanager
    def passed_on(self) -> Iterator[None]:
        """Pass on the messages of a call, even if it fails, since they may explain why."""
        try:
            yield
        except (InputError, MachineError, NumericalError) as error:
            error.args = (self.reword(str(error)),)
            raise
        finally:
            for label, text in self.take():
                if label == "warning":
                    warn(text)
                elif label == "note":
                    _log.info(text)
