#!/usr/bin/env python3
"""Times the Python package: a heat problem beside FiPy, or the solvers on CuPy arrays.

Usage: scripts/python_peers.py fipy | cupy
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

import heptad

Field = NDArray[np.float64]

STEP = 1e-3
STEPS = 20


def by_heptad(conductivity: Field, backend: str) -> Field:
    axis = {"from": 0, "to": 1, "cells": len(conductivity)}
    case = {
        "model": "heat",
        "grid": {"x": axis, "y": axis, "z": axis},
        "materials": {"rock": {"conductivity": conductivity, "density": 1, "specific_heat": 1}},
        "boundaries": {"hot": {"side": "x_min", "temperature": 1}},
        "initial": 0,
        "time": {"end": STEPS * STEP, "step": STEP, "scheme": "backward_euler"},
    }
    return heptad.run(case, "cuda" if backend == "cuda" else "cpu").fields["temperature"]


def by_fipy(conductivity: Field) -> Field:
    import fipy
    from fipy.solvers.scipy import LinearPCGSolver

    n = len(conductivity)
    mesh = fipy.Grid3D(nx=n, ny=n, nz=n, dx=1 / n, dy=1 / n, dz=1 / n)
    temperature = fipy.CellVariable(mesh, value=0.0)
    temperature.constrain(1, mesh.facesLeft)
    on_faces = fipy.CellVariable(mesh, value=conductivity.ravel()).harmonicFaceValue
    equation = fipy.TransientTerm() == fipy.DiffusionTerm(on_faces)
    # FiPy's Jacobi preconditioner calls a sparse LU solver in each iteration, and is slower than none.
    solver = LinearPCGSolver(tolerance=1e-8, iterations=10000, precon=None)
    for _ in range(STEPS):
        equation.solve(temperature, dt=STEP, solver=solver)
    return np.asarray(temperature.value).reshape(conductivity.shape)


def median_seconds(
    work: Callable[[], object], repeats: int, wait: Callable[[], object] = lambda: None
) -> float:
    """The first call warms up, and is not counted."""
    seconds = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        work()
        wait()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:])


def beside_fipy() -> None:
    conductivity = np.random.default_rng(0).lognormal(size=(64, 64, 64))
    by_fipy(conductivity[:4, :4, :4])
    start = time.perf_counter()
    theirs = by_fipy(conductivity)
    seconds = time.perf_counter() - start
    print("| Program | Seconds | Largest difference from FiPy |\n|---|---|---|")
    print(f"| FiPy | {seconds:.3g} | |")
    for backend in ("cpu", "cuda"):
        try:
            difference = np.abs(by_heptad(conductivity, backend) - theirs).max()
        except heptad.MachineError as obstacle:
            print(obstacle, file=sys.stderr)
            continue
        print(
            f"| heptad, {backend} | {median_seconds(partial(by_heptad, conductivity, backend), 3):.3g} | "
            f"{difference:.1e} |"
        )


def on_cupy() -> None:
    import cupy
    from cupyx.scipy import sparse

    def report(name: str, work: Callable[[], object]) -> None:
        print(
            f"| {name} | {1e3 * median_seconds(work, 50, cupy.cuda.get_current_stream().synchronize):.3g} |"
        )

    print("| Call | Milliseconds |\n|---|---|")
    for shape, axis in [
        ((65536, 256), 1),
        ((256, 65536), 0),
        ((90000, 300), 1),
        ((262144, 512), 1),
        ((4096, 4096), 0),
        ((512, 512), 1),
    ]:
        for dtype in ("float64", "float32"):
            lower, diagonal, upper, rhs = cupy.random.uniform(-1, 1, (4, *shape), dtype)
            report(
                f"Lines of {shape} along axis {axis}, {dtype}",
                partial(heptad.solve_tridiagonal, lower, diagonal + 4, upper, rhs, axis),
            )

    n = 95
    cells = cupy.arange(n**3).reshape(n, n, n)
    first, second = (
        cupy.concatenate([cupy.moveaxis(cells, axis, 0)[part].ravel() for axis in range(3)])
        for part in (slice(-1), slice(1, None))
    )
    half = sparse.coo_matrix((cupy.random.uniform(0.5, 2, first.size), (first, second)), (n**3, n**3)).tocsr()
    couplings = (half + half.T).tocsr()
    matrix = (sparse.diags(couplings.sum(1).ravel() + 0.1) - couplings).tocsr()
    b = cupy.random.uniform(-1, 1, n**3)
    report("Factorisation and 10 iterations, 95^3", partial(heptad.solve, matrix, b, 0, 10))
    report("The same with a new `Solver`, which allocates", lambda: heptad.Solver(matrix).solve(b, 0, 10))


if __name__ == "__main__":
    if sys.argv[1:] not in (["fipy"], ["cupy"]):
        sys.exit(__doc__)
    beside_fipy() if sys.argv[1] == "fipy" else on_cupy()
