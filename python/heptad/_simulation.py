"""Runs a case, whole or step by step."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _case
from ._console import Messages, progress_line
from ._load import InputError, core
from ._result import Result, Traces, Values

Case: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]
Backend: TypeAlias = Literal["auto", "cpu", "cuda"]


class DeviceField:
    """A field in a GPU's memory, which stays valid for as long as this or any view of it lives.

    `cupy.from_dlpack` and `torch.from_dlpack` view it without a copy, and `numpy.asarray` downloads it.
    """

    dtype = np.dtype(np.float64)

    def __init__(self, array: object, address: int, shape: tuple[int, ...]) -> None:
        self._array: Any = array
        self.shape = shape
        self.__cuda_array_interface__ = {
            "shape": shape,
            "typestr": self.dtype.str,
            "data": (address, False),
            "version": 3,
        }

    def __dlpack__(self, *, stream: int | None = None, **requests: object) -> object:
        """The field is complete, so no stream need wait for it."""
        return self._array.__dlpack__(**requests)

    def __dlpack_device__(self) -> tuple[int, int]:
        device: tuple[int, int] = self._array.__dlpack_device__()
        return device

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a field on a GPU becomes a NumPy array only by a copy")
        return np.asarray(core.download(self._array), dtype)

    def __repr__(self) -> str:
        return f"<DeviceField of the shape {self.shape} on GPU {self.__dlpack_device__()[1]}>"


class Simulation:
    """A case that is checked and set up at t = 0.

    The case is a file, or a dict with the same keys, in which arrays may stand for files and lists.
    `overrides` maps paths of keys to values, as --set does. `comm` is an mpi4py communicator whose ranks
    share the grid. `progress` shows a line on standard error, by default in a terminal or a notebook. With
    `out`, `run` writes the command's output folder, and `overwrite` and `restart` act as its flags do.
    """

    def __init__(
        self,
        case: Case,
        backend: Backend = "auto",
        *,
        overrides: Mapping[str, Any] | None = None,
        out: str | os.PathLike[str] | None = None,
        overwrite: bool = False,
        restart: bool = False,
        comm: object = None,
        progress: bool | None = None,
    ) -> None:
        if not isinstance(case, str | os.PathLike | Mapping):
            raise InputError(f"the case is of the type {type(case).__name__}; expected a path or a dict")
        if isinstance(case, str) and "\n" in case:
            raise InputError(
                "the case is a text of several lines; give a path, or the dict that yaml.safe_load makes"
            )
        if not isinstance(overrides or {}, Mapping):
            raise InputError("overrides: expected a dict, such as {'time.end': 10}")
        if comm is not None and not hasattr(comm, "py2f"):
            raise InputError("comm: expected a communicator of mpi4py")
        self._folder = None if out is None else Path(out)
        self._messages = Messages(_case.reword)
        ranks: Any = comm
        with _case.CaseWriter(self._folder) as writer, self._messages.passed_on():
            self._run = core.Run(
                _case.NAME if isinstance(case, Mapping) else case,
                writer.text_of(case) if isinstance(case, Mapping) else None,
                [writer.assignment(key, value) for key, value in (overrides or {}).items()],
                str(backend),
                out,
                bool(overwrite),
                bool(restart),
                None if comm is None else ranks.py2f(),
                self._messages.pending,
                progress_line(progress),
            )

    @property
    def backend(self) -> str:
        """Either "cpu" or "cuda"."""
        return self._run.backend()

    @property
    def time(self) -> float:
        return self._run.time()

    @property
    def faces(self) -> dict[str, Values]:
        """The coordinates of the cells' faces, by the name of the axis, from x to z."""
        return self._run.faces()

    @property
    def results(self) -> dict[str, Any]:
        """The results after the last step, or NaN before the first. A list of values is an array."""
        with self._messages.passed_on():
            named = self._by_name(self._run.values())
        return {name: value if value.ndim else float(value) for name, value in named.items()}

    def advance_to(self, t: float) -> None:
        """Step to a time between now and the end. After Ctrl-C, the simulation can go on."""
        with self._messages.passed_on():
            self._run.advance_to(float(t))

    def field(self, name: str) -> Values | DeviceField:
        """Return a field that a result may name, as [z][y][x], in the memory of the back end.

        Later steps do not change it. A case without a time is solved first.
        """
        with self._messages.passed_on():
            array, address = self._run.field(str(name))
        if self.backend == "cpu":
            return np.asarray(np.from_dlpack(array), dtype=np.float64)
        return DeviceField(array, address, tuple(len(faces) - 1 for faces in reversed(self.faces.values())))

    def run(self) -> Result:
        """Run to the end."""
        with self._messages.passed_on():
            summary = json.loads(self._run.finish())
            fields = self._run.frame()
        summary["warnings"] = [_case.reword(warning) for warning in summary["warnings"]]
        columns = 1 + len(self._run.values())
        if self._folder is not None and "restarted_at" in summary and "shots" not in summary:
            rows = np.loadtxt(self._folder / "history.csv", delimiter=",", skiprows=1, ndmin=2)
        else:
            rows = self._run.history().reshape(-1, columns)
        return Result(
            results=summary["results"] | self.results,
            fields=fields,
            faces=self.faces,
            history=self._by_name(rows[:, 1:]) | {"time": rows[:, 0]},
            traces=[Traces(*traces) for traces in self._run.traces()],
            summary=summary,
        )

    def _by_name(self, values: Values) -> dict[str, Values]:
        """Divide the last axis among the results."""
        named = {}
        first = 0
        for name, length in self._run.result_shapes():
            named[name] = values[..., first] if length is None else values[..., first : first + length]
            first += 1 if length is None else length
        return named


def run(
    case: Case,
    backend: Backend = "auto",
    *,
    overrides: Mapping[str, Any] | None = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    restart: bool = False,
    comm: object = None,
    progress: bool | None = None,
) -> Result:
    """Run a case to its end. Files are written only with `out`. Simulation describes the arguments."""
    return Simulation(
        case,
        backend,
        overrides=overrides,
        out=out,
        overwrite=overwrite,
        restart=restart,
        comm=comm,
        progress=progress,
    ).run()
