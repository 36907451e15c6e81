"""Writes a case that is given as a dict in JSON, which the command's own reader takes as YAML."""

import datetime
import hashlib
import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import host_array, is_array, to_host
from ._load import InputError, MachineError, core

NAME = "case"
"""The name of the file that a dict stands for."""

_DEEPEST = 32

Steps = tuple[str | int, ...]


@cache
def _accepts_array(path: tuple[str, ...]) -> bool:
    return core.accepts_array(list(path))


def _key_of(steps: Steps) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")


def plain_text(value: object) -> str:
    """A date loses its time of day, which pandas and NumPy add even where none was given."""
    return str(value)[:10] if isinstance(value, datetime.date | np.datetime64) else str(value)


class CaseWriter(ExitStack):
    """Each array becomes a .npy file, which lives in memory until the writer is closed.

    A run that writes a folder keeps its arrays there instead, so that its case.yaml can be run again.
    """

    def __init__(self, folder: Path | None) -> None:
        super().__init__()
        self._folder = folder
        self._has_one_axis = False

    def text_of(self, case: Mapping[str, object]) -> str:
        grid = case.get("grid")
        self._has_one_axis = isinstance(grid, Mapping) and len({"x", "y", "z", "r", "theta"} & set(grid)) == 1
        return json.dumps(self._plain(case, ()), ensure_ascii=False)

    def assignment(self, key: str, value: object) -> str:
        steps = tuple(int(step) if step.isdigit() else step for step in re.findall(r"[^.\[\]]+", key))
        return f"{key}={json.dumps(self._plain(value, steps), ensure_ascii=False)}"

    def _plain(self, value: object, steps: Steps) -> object:
        if len(steps) > _DEEPEST:
            raise InputError(f"{_key_of(steps[:4])}: the case is nested too deeply, or contains itself")
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, datetime.date | np.datetime64):
            return plain_text(value)
        if isinstance(value, Mapping):
            return {plain_text(key): self._plain(item, (*steps, str(key))) for key, item in value.items()}
        if is_array(value):
            return self._plain_array(to_host(value, _key_of(steps)), steps)
        if isinstance(value, Sequence):
            return [self._plain(item, (*steps, n)) for n, item in enumerate(value)]
        raise InputError(
            f"{_key_of(steps)}: found a {type(value).__name__}; expected a number, text, a list, a dict "
            "or an array"
        )

    def _plain_array(self, array: NDArray[Any], steps: Steps) -> object:
        """An array is a field where the key takes one, unless it is a vector. Otherwise it is a list."""
        if array.dtype.kind == "M":
            return self._plain(array.astype("datetime64[D]").tolist(), steps)
        if array.ndim == 0:
            if array.dtype.kind == "f":
                return float(array)
            return str(array) if array.dtype.kind == "O" else self._plain(array.item(), steps)
        if steps[-1:] == ("file",):
            return self._store(array, steps)
        path = tuple("" if isinstance(step, int) else step for step in steps)
        is_vector = (
            array.ndim == 1 and array.size <= 3 and not self._has_one_axis and _accepts_array((*path, ""))
        )
        if steps[-1:] == ("velocity",) and array.ndim == 4:
            parts = np.moveaxis(array, -1, 0)
            return [self._plain(part if part.any() else 0, (*steps, n)) for n, part in enumerate(parts)]
        if _accepts_array(path) and not is_vector:
            return {"file": self._store(array, steps)}
        return self._plain(list(array) if array.ndim > 1 else array.tolist(), steps)

    def _store(self, array: NDArray[Any], steps: Steps) -> str:
        array = host_array(array, _key_of(steps))
        if array.dtype.kind == "f" and array.itemsize not in (4, 8):
            array = array.astype(np.float64)
        if self._folder is None:
            file = self.enter_context(os.fdopen(os.memfd_create("array"), "wb"))
            np.save(file, array)
            file.flush()
            return f"/proc/self/fd/{file.fileno()}"
        # A file is named by its contents, so that the runs which are kept beside this one keep their own.
        digest = hashlib.sha256(repr((array.shape, array.dtype)).encode())
        digest.update(np.ascontiguousarray(array).data)
        path = self._folder.absolute() / "inputs" / f"{digest.hexdigest()[:16]}.npy"
        unfinished = path.with_suffix(f".{os.getpid()}.npy")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(unfinished, np.ascontiguousarray(array))
            return str(unfinished.replace(path))
        except OSError as error:
            raise MachineError(f"cannot write {path}: {error.strerror}") from error


def reword(message: str) -> str:
    """Take out the line of a dict's text and the path of an array in memory, and name Python's arguments."""
    message = message.replace("--set: ", "overrides: ").replace("--backend cuda: ", "backend: ")
    return re.sub(r"/proc/self/fd/\d+", "the array", re.sub(rf"(?<![\w./]){NAME}:1: ", "", message))
