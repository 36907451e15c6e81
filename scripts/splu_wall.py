"""Takes a wall through a year with heptad and with SciPy's splu, and prints both times and answers.

    python3 scripts/splu_wall.py build/heptad

The case is the row run.wall_year.60 of `heptad bench runs`. heptad is timed from start to exit, and SciPy
from the assembly to the last step. Each time is the median of three runs.
"""

import argparse
import json
import math
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

NX, NY = 60, 40
DX, DY = 0.3 / NX, 0.6 / NY
HOUR, DAY, YEAR = 3600, 86400, 31536000

CASE = f"""model: heat
grid: {{x: {{from: 0, to: 0.3, cells: {NX}}}, y: {{from: 0, to: 0.6, cells: {NY}}}}}
materials:
  brick: {{conductivity: 0.7, density: 1700, specific_heat: 850}}
  wool: {{conductivity: 0.04, density: 30, specific_heat: 1000}}
regions: [{{material: brick}}, {{material: wool, x: [0.1, 0.2], y: [0, 0.5]}}]
boundaries:
  inside: {{side: x_min, convection: {{h: 7.7, ambient: 20}}}}
  outside: {{side: x_max, convection: {{h: 25, ambient: 10 - 10*cos(2*pi*t/{YEAR}) - 5*cos(2*pi*t/{DAY})}}}}
initial: 10
time: {{end: {YEAR}, step: {HOUR}, scheme: crank_nicolson}}
results: {{loss: {{heat_flow: inside}}}}
output: {{formats: []}}
"""


def loss_by_heptad(program: Path) -> float:
    with tempfile.TemporaryDirectory() as name:
        case, out = Path(name, "wall.yaml"), Path(name, "out")
        case.write_text(CASE, encoding="utf-8")
        subprocess.run([program, "run", case, "--out", out, "--backend", "cpu", "--quiet"], check=True)
        return float(json.loads((out / "summary.json").read_text(encoding="utf-8"))["results"]["loss"])


def loss_by_scipy() -> float:
    """Each cell takes the material at its centre, so the wool ends a third of a cell early."""
    x, y = np.meshgrid((np.arange(NX) + 0.5) * DX, (np.arange(NY) + 0.5) * DY)
    is_wool = (x > 0.1) & (x < 0.2) & (y < 0.5)
    k = np.where(is_wool, 0.04, 0.7)
    capacity = (np.where(is_wool, 30 * 1000, 1700 * 850) * DX * DY / HOUR).ravel()

    along_x = sparse.kron(sparse.eye(NY), sparse.eye(NX - 1, NX, 1) - sparse.eye(NX - 1, NX))
    along_y = sparse.kron(sparse.eye(NY - 1, NY, 1) - sparse.eye(NY - 1, NY), sparse.eye(NX))
    faces_x = (2 * DY / DX / (1 / k[:, 1:] + 1 / k[:, :-1])).ravel()
    faces_y = (2 * DX / DY / (1 / k[1:] + 1 / k[:-1])).ravel()
    inside = np.where(x < DX, DY / (1 / 7.7 + DX / 2 / k), 0).ravel()
    outside = np.where(x > 0.3 - DX, DY / (1 / 25 + DX / 2 / k), 0).ravel()
    conduction = (
        along_x.T @ sparse.diags(faces_x) @ along_x
        + along_y.T @ sparse.diags(faces_y) @ along_y
        + sparse.diags(inside + outside)
    )

    # A Crank-Nicolson step is an implicit half step, extrapolated to the end.
    factor = splu(sparse.csc_matrix(conduction + sparse.diags(2 * capacity)))
    temperature = np.full(NX * NY, 10.0)
    for step in range(YEAR // HOUR):
        t = (step + 0.5) * HOUR
        air = 10 - 10 * math.cos(2 * math.pi * t / YEAR) - 5 * math.cos(2 * math.pi * t / DAY)
        temperature = 2 * factor.solve(2 * capacity * temperature + 20 * inside + air * outside) - temperature
    return float(inside @ (20 - temperature))


def report(name: str, run: Callable[[], float]) -> None:
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        loss = run()
        seconds.append(time.perf_counter() - start)
    print(f"{name:8}{statistics.median(seconds):.2f} s, and a last heat flow of {loss:.3f} W/m")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time a wall through a year beside SciPy.")
    parser.add_argument("program", type=Path, help="heptad's executable")
    program = parser.parse_args().program.resolve()
    report("heptad", lambda: loss_by_heptad(program))
    report("SciPy", loss_by_scipy)


if __name__ == "__main__":
    main()
