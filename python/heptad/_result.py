"""What a run leaves, in NumPy arrays on the host, and its pictures."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._load import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Values: TypeAlias = NDArray[np.float64]


class Traces(NamedTuple):
    """What one set of a wave's receivers has recorded."""

    time: Values
    values: Values
    """[time][receiver]"""


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """A finished run. It can be pickled, and holds nothing of the GPU."""

    results: dict[str, Any]
    """A float for each result, or an array for a list."""
    fields: dict[str, Values]
    """The fields of the last frame, as [z][y][x], with any components last."""
    faces: dict[str, Values]
    """The coordinates of the cells' faces, by the name of the axis, from x to z."""
    history: dict[str, Values]
    """The column "time", and each result over that time."""
    traces: list[Traces]
    summary: dict[str, Any]
    """What summary.json holds."""

    @property
    def timings(self) -> dict[str, float]:
        """The seconds of each phase, and their total."""
        return dict(self.summary["timings"])

    @property
    def centres(self) -> dict[str, Values]:
        return {name: (faces[:-1] + faces[1:]) / 2 for name, faces in self.faces.items()}

    def __repr__(self) -> str:
        time = self.summary["time"]
        return f"<Result at t = {time:g}, with the fields {list(self.fields)} and the results {self.results}>"

    def plot(self, name: str | None = None, ax: "Axes | None" = None, **plane: float) -> "Axes":
        """Draw a field, by default the first, or the history of a result.

        A field in three dimensions is cut by a plane such as z=0.01, or else through its value of the largest
        deviation, across the axis with the fewest cells. A vector is drawn as its magnitude.
        """
        names = [*self.fields, *(column for column in self.history if column != "time")]
        name = next(iter(names), "") if name is None else name
        if name not in names:
            raise InputError(f"there is no field or result {name!r}; expected one of {', '.join(names)}")
        if len(plane) > 1 or not set(plane) <= set(self.faces):
            raise InputError(f"found the plane {plane}; expected one coordinate, of {', '.join(self.faces)}")
        if ax is None:
            try:
                import matplotlib.pyplot as plt
            except ImportError as error:
                raise ImportError(
                    "plots need matplotlib; install it with `pip install matplotlib`"
                ) from error
            ax = plt.subplots(layout="constrained")[1]
        if name in self.fields:
            self._draw_field(ax, name, plane)
        elif len(self.history["time"]) > 1:
            ax.plot(self.history["time"], self.history[name])
            ax.set(xlabel="time", ylabel=name)
            if 1 < np.size(self.results[name]) <= 10:
                ax.legend([f"{name}[{n}]" for n in range(np.size(self.results[name]))])
        else:
            ax.plot(np.ravel(self.results[name]), "o-")
            ax.set(xlabel="position in the list", ylabel=name)
        return ax

    def _cut(self, values: Values, plane: dict[str, float]) -> tuple[int, int] | None:
        """Return an axis of the array, and the layer along it that is to be drawn."""
        for name, coordinate in plane.items():
            faces = self.faces[name]
            if not faces[0] <= coordinate <= faces[-1]:
                raise InputError(
                    f"{name} = {coordinate:g} is outside the grid, which spans {faces[0]:g} to {faces[-1]:g}"
                )
            return 2 - list(self.faces).index(name), max(int(np.searchsorted(faces, coordinate)) - 1, 0)
        if 1 in values.shape:
            return None
        axis = int(np.argmin(values.shape))
        deviation = np.nan_to_num(np.abs(values - np.nanmedian(values)))
        return axis, int(np.unravel_index(np.argmax(deviation), values.shape)[axis])

    def _draw_field(self, ax: "Axes", name: str, plane: dict[str, float]) -> None:
        values = self.fields[name]
        if values.ndim == 4:
            values, name = np.linalg.norm(values, axis=-1), f"|{name}|"
        axes = list(reversed(self.faces))
        if cut := self._cut(values, plane):
            values = np.take(values, [cut[1]], axis=cut[0])
            ax.set_title(f"{axes[cut[0]]} = {self.centres[axes[cut[0]]][cut[1]]:.4g}")
        shown = [axis for axis, cells in zip(axes, values.shape, strict=True) if cells > 1] or axes[-1:]
        if len(shown) == 1:
            ax.plot(self.centres[shown[0]], values.ravel(), marker="o" if values.size == 1 else None)
            ax.set(xlabel=shown[0], ylabel=name)
            return
        up, across = (self.faces[axis] for axis in shown)
        if shown == ["theta", "r"]:
            up, across, shown = np.outer(np.sin(up), across), np.outer(np.cos(up), across), ["y", "x"]
        ax.figure.colorbar(ax.pcolormesh(across, up, values.squeeze(), rasterized=True), ax=ax, label=name)
        are_lengths = set(shown) <= {"x", "y", "z", "r"} and 0.1 < np.ptp(up) / np.ptp(across) < 10
        ax.set(xlabel=shown[1], ylabel=shown[0], aspect="equal" if are_lengths else "auto")
