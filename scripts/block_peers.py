"""Times SciPy's splu and eigsh beside heptad on the CPU, and recomputes the answer of crystal_surface.yaml.

    python3 scripts/block_peers.py [--program build/heptad] [--grid 128]

The matrices are those of `heptad bench blocks`. It needs NumPy and SciPy.
"""

import argparse
import json
import subprocess
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import eigsh, splu

# SciPy's matrices have no static types.
Matrix = Any


def second_difference(cells: int) -> Matrix:
    return sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(cells, cells), format="lil")


def least_ms(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(1e3 * (time.perf_counter() - start))
    return min(times)


def scipy_times(width: int) -> dict[str, float]:
    laplacian = sparse.kronsum(second_difference(width), second_difference(4 * width), format="csc")
    rows = laplacian.shape[0]
    helmholtz = (laplacian - (2 * np.pi / 25 * (1 + 0.01j)) ** 2 * sparse.identity(rows)).tocsc()
    factors = splu(helmholtz)
    return {
        "helmholtz.factor": least_ms(lambda: splu(helmholtz)),
        "helmholtz.solve": least_ms(lambda: factors.solve(np.ones(rows, complex))),
        "modes": least_ms(lambda: eigsh(laplacian, 4, sigma=0)),
    }


def crystal_states(periods: int = 200, cells: int = 20, frequency: float = 0.56) -> float:
    """Return 4 f Im trace(M A^-1) over the first period of a finite crystal."""
    depth = second_difference(periods * cells)
    depth[0, 0] = 1
    along = second_difference(cells).astype(complex)
    along[0, -1], along[-1, 0] = 1j, -1j
    centres = (np.arange(cells) + 0.5) / cells
    is_rod = np.outer(abs(centres - 0.35) < 0.25, abs(centres - 0.5) < 0.25)
    mass = np.tile(np.where(is_rod, 4, 1).ravel(), periods) / cells**2
    omega = 2 * np.pi * frequency * (1 + 0.01j)
    matrix = sparse.kronsum(along, depth) - omega**2 * sparse.diags(mass)
    first = cells**2
    corner = splu(matrix.tocsc()).solve(np.eye(len(mass), first, dtype=complex))[:first]
    return float(4 * frequency * (mass[:first] @ corner.diagonal()).imag)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time SciPy's splu and eigsh beside heptad.")
    parser.add_argument("--program", default="build/heptad")
    parser.add_argument(
        "--grid", type=int, default=128, help="the cells of a plane; there are 4 times as many planes"
    )
    arguments = parser.parse_args()
    command = [
        arguments.program,
        "bench",
        "blocks",
        "--grid",
        str(arguments.grid),
        "--backend",
        "cpu",
        "--json",
    ]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    own = {row["name"].rpartition(".")[0]: row["ms"] for row in report["rows"]}
    for name, ms in scipy_times(arguments.grid).items():
        print(f"{name}: heptad {own[name]:.4g} ms, SciPy {ms:.4g} ms")
    print(f"crystal_surface: states = {crystal_states():.8f}")


if __name__ == "__main__":
    main()
