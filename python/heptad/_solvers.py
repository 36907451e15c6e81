"""Tridiagonal lines and sparse systems on the caller's arrays, on their device and its current stream."""

import math
import operator
import threading
import weakref
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from ._arrays import Array, NumPy, is_array, is_of, library_of, require_device
from ._console import warn
from ._load import InputError, core

Preconditioner: TypeAlias = Literal["ilu0", "multigrid", "jacobi", "none"]
SparseMatrix: TypeAlias = Any
"""A sparse matrix of SciPy or CuPy in any format, or a sparse PyTorch tensor."""

_LARGEST_INDEX = 2**31 - 1
_LINE_ARRAYS = ("lower", "diagonal", "upper", "rhs")


class _WorkSpaces(threading.local):
    """The solvers that a thread has used last. On a GPU, allocating one takes longer than a solve."""

    def __init__(self) -> None:
        self.lines: dict[tuple[object, ...], core.Lines] = {}
        # The weak reference drops the solver together with its matrix.
        self.sparse: list[tuple[weakref.ref[SparseMatrix], tuple[str, str], Solver]] = []


_kept = _WorkSpaces()


def _line_solver(library: NumPy, shape: tuple[int, ...], axis: int) -> core.Lines:
    most_kept = 4
    key = (library.device, shape, axis)
    if key not in _kept.lines:
        if len(_kept.lines) == most_kept:
            del _kept.lines[next(iter(_kept.lines))]
        _kept.lines[key] = core.Lines(
            library.on_gpu, math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :])
        )
    return _kept.lines[key]


def _adopted(library: NumPy, given: tuple[Array, ...]) -> tuple[tuple[Array, ...], str]:
    """Return the bands and the right-hand side in C order and of one type, and that type."""
    arrays = []
    for name, value in zip(_LINE_ARRAYS, given, strict=True):
        require_device(library, value, name, "rhs")
        arrays.append(library.adopt(value, name))
    typed = [
        array for array, value in zip(arrays, given, strict=True) if is_array(value) or value is given[3]
    ]
    dtype = "float32" if all(library.type_of(array) == "float32" for array in typed) else "float64"
    return tuple(library.dense(array, dtype) if array.ndim > 0 else array for array in arrays), dtype


def _full_band(
    library: NumPy, band: Array, name: str, shape: tuple[int, ...], axis: int, dtype: str
) -> Array:
    """Spread a band over the shape of the right-hand side."""
    given = tuple(band.shape)
    if len(given) == 1:
        band = band.reshape([-1 if n == axis else 1 for n in range(len(shape))])
    own = (1,) * (len(shape) - band.ndim) + tuple(band.shape)
    is_short = (
        name != "diagonal" and len(given) > 0 and len(own) == len(shape) and own[axis] == shape[axis] - 1
    )
    filled = (*shape[:axis], shape[axis] - is_short, *shape[axis + 1 :])
    if len(own) != len(shape) or any(
        found not in (1, needed) for found, needed in zip(own, filled, strict=True)
    ):
        raise InputError(
            f"{name} has the shape {given}, which does not fit the lines of rhs, {shape} along axis {axis}"
        )
    full = library.empty(shape, dtype)
    rows = slice(1, None) if name == "lower" else slice(-1)
    full[(slice(None),) * axis + (rows if is_short else slice(None),)] = band
    return full


def solve_tridiagonal(lower: Array, diagonal: Array, upper: Array, rhs: Array, axis: int = -1) -> Array:
    """Solve lower[i] x[i - 1] + diagonal[i] x[i] + upper[i] x[i + 1] = rhs[i] along an axis of rhs.

    The first `lower` and the last `upper` of a line are ignored, and may be left out. A band may also be a
    number, one line of values for all lines, or any array that broadcasts to rhs. The result is of the
    library and the device of rhs. It is in single precision if all arrays are, and otherwise in double.
    """
    library = library_of(rhs)
    arrays: tuple[Array, ...] = (lower, diagonal, upper, rhs)
    dtype = library.type_if_ready(arrays)
    if dtype is None:
        arrays, dtype = _adopted(library, arrays)
    shape = tuple(arrays[3].shape)
    if not -len(shape) <= operator.index(axis) < len(shape):
        raise InputError(f"rhs has the shape {shape}, and so no axis {axis}")
    axis %= len(shape)
    x = library.empty(shape, dtype)
    if 0 not in shape:
        solver = _line_solver(library, shape, axis)
        export = library.export
        # What is exported keeps its array alive until the solve has ended.
        a, b, c, d = (
            export(array if array.shape == shape else _full_band(library, array, name, shape, axis, dtype))
            for name, array in zip(_LINE_ARRAYS, arrays, strict=True)
        )
        solve_lines = solver.solve_double if dtype == "float64" else solver.solve_single
        try:
            solve_lines(a, b, c, d, export(x), library.stream())
        except InputError:
            # The solver may have been made while another GPU was current.
            _kept.lines.clear()
            raise
    return library.result(x)


class Report(NamedTuple):
    """How a sparse solve has ended."""

    iterations: int
    residual: float
    """||b - A x|| / ||b||"""
    converged: bool
    """Whether the residual meets the tolerance. It need not if that is 0, or below the rounding."""
    method: str
    """Either "pcg" or "bicgstab"."""
    uses_grid: bool
    """Whether the matrix was solved as a 7-point grid, whose ILU0 needs no analysis."""


def _compressed_rows(matrix: SparseMatrix) -> tuple[Array, Array, Array]:
    """Return the row starts, the columns and the values."""
    is_tensor = is_of(matrix, "torch", "Tensor") and "sparse" in str(matrix.layout)
    if not (is_tensor or hasattr(matrix, "tocsr")):
        raise InputError(
            f"the matrix is of the type {type(matrix).__name__}; expected a sparse matrix of SciPy, CuPy "
            "or PyTorch"
        )
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1] or matrix.shape[0] >= _LARGEST_INDEX:
        raise InputError(
            f"the matrix has the shape {tuple(matrix.shape)}; expected a square one with fewer than 2^31 rows"
        )
    if is_tensor:
        csr = matrix.to_sparse_csr()
        return csr.crow_indices(), csr.col_indices(), csr.values()
    csr = matrix.tocsr()
    if csr.data.size == csr.nnz:
        return csr.indptr, csr.indices, csr.data
    return csr.indptr, csr.indices[: csr.nnz], csr.data[: csr.nnz]


def _narrow_indices(library: NumPy, indices: Array) -> Array:
    """An index beyond 32 bits must not wrap around to a valid one."""
    indices = library.adopt(indices, "the matrix")
    return library.dense(
        indices if library.type_of(indices) == "int32" else indices.clip(-1, _LARGEST_INDEX), "int32"
    )


class Solver:
    """A sparse matrix that is analysed once, and then solved with or refactored any number of times.

    The solver keeps its own copy, on the matrix's device. It uses conjugate gradients if the matrix is
    symmetric and positive definite, and otherwise BiCGStab. Multigrid needs a symmetric 7-point matrix.
    """

    def __init__(self, matrix: SparseMatrix, preconditioner: Preconditioner = "ilu0") -> None:
        names = get_args(Preconditioner)
        if preconditioner not in names:
            raise InputError(f"preconditioner: found {preconditioner!r}; expected one of {', '.join(names)}")
        arrays = _compressed_rows(matrix)
        self._library = library_of(arrays[2])
        self._core = core.Solver(self._library.on_gpu, names.index(preconditioner))
        self._factor(matrix, arrays)

    def refactor(self, matrix: SparseMatrix) -> None:
        """Take new values. The analysis is repeated only if the pattern has changed too."""
        self._factor(matrix, _compressed_rows(matrix))

    def _factor(
        self, matrix: SparseMatrix, arrays: tuple[Array, Array, Array], may_sort: bool = True
    ) -> None:
        library = library_of(arrays[2])
        if library.device != self._library.device:
            raise InputError(
                f"the matrix is on {library.device}, but the solver is on {self._library.device}"
            )
        self._rows = int(matrix.shape[0])
        starts, columns = (_narrow_indices(library, indices) for indices in arrays[:2])
        values = library.dense(library.adopt(arrays[2], "the matrix"), "float64")
        try:
            self._core.factor(
                self._rows,
                library.export(starts),
                library.export(columns),
                library.export(values),
                library.stream(),
            )
        except InputError as error:
            # SciPy and CuPy allow unsorted and repeated columns. By now the row starts are known to be valid,
            # without which sorting could crash.
            if not (may_sort and "columns must increase" in str(error) and hasattr(matrix, "tocsr")):
                raise
            if columns.min() < 0 or columns.max() >= self._rows:
                raise
            tidy = type(matrix.tocsr())((values, columns, starts), shape=matrix.shape, copy=True)
            tidy.sum_duplicates()
            self._factor(tidy, _compressed_rows(tidy), may_sort=False)

    def solve(
        self, b: Array, tolerance: float = 1e-8, max_iterations: int = 20000, guess: Array | None = None
    ) -> tuple[Array, Report]:
        """Return x, in double precision and of the library of b, and a report.

        A solve that does not converge raises NumericalError. With a tolerance of 0, it takes up to
        `max_iterations`.
        """
        library = library_of(b) if is_array(b) else self._library
        if library.device != self._library.device:
            raise InputError(
                f"b is on {library.device}, but the matrix is on {self._library.device}; move them to one "
                "device"
            )
        rhs = library.dense(library.adopt(b, "b"), "float64")
        shape = tuple(rhs.shape)
        if shape not in ((self._rows,), (self._rows, 1)):
            raise InputError(f"b has the shape {shape}; expected ({self._rows},), a value for each row")
        x = library.empty(shape, "float64")
        if guess is not None:
            require_device(library, guess, "the guess", "b")
            guess = library.adopt(guess, "the guess")
            if tuple(guess.shape) != shape:
                raise InputError(f"the guess has the shape {tuple(guess.shape)}; expected that of b, {shape}")
            x[...] = guess
        most = max(0, min(operator.index(max_iterations), _LARGEST_INDEX))
        report = Report(
            *self._core.solve(
                library.export(rhs), library.export(x), tolerance, most, guess is not None, library.stream()
            )
        )
        if tolerance > 0 and not report.converged:
            warn(
                f"the residual stalled at {report.residual:.3g}, above the tolerance: rounding allows no "
                "better"
            )
        return library.result(x), report


def solve(
    matrix: SparseMatrix,
    b: Array,
    tolerance: float = 1e-8,
    max_iterations: int = 20000,
    guess: Array | None = None,
    preconditioner: Preconditioner = "ilu0",
) -> tuple[Array, Report]:
    """Solve A x = b once, as `Solver(matrix, preconditioner).solve(b, ...)` does.

    The matrix is factored anew in every call, but the work space of the last matrix is kept for as long as it
    lives.
    """
    kept = _kept.sparse
    setting = (preconditioner, library_of(b).device)
    last = kept.pop() if kept else None
    if last is not None and last[0]() is matrix and last[1] == setting:
        solver = last[2]
        solver.refactor(matrix)
    else:
        del last
        solver = Solver(matrix, preconditioner)
    kept.append((weakref.ref(matrix, lambda _: kept.clear()), setting, solver))
    return solver.solve(b, tolerance, max_iterations, guess)
