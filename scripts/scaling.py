"""Times a step of each model on several ranks, and prints the scaling tables of docs/performance.md.

    python3 scripts/scaling.py build/heptad strong --cells 160 --ranks 1 2 4 8 16
    python3 scripts/scaling.py build/heptad weak --cells 96 --ranks 1 2 4 8 16

A time is in milliseconds, for one step on a periodic box.
"""

import argparse
import json
import math
import os
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HEAT = """model: heat
materials: {stone: {conductivity: 1, density: 1, specific_heat: 1}}
regions: [{source: 1}, {x: [0, 0.3], y: [0, 0.4], z: [0, 0.6], source: 2}]
initial: 0
"""
WAVE = """model: wave
medium: {speed: 1}
initial: {pressure: x}
"""
FLOW = """model: flow
fluid: {viscosity: 1e-4}
initial: {velocity: [sin(2*pi*x)*cos(2*pi*y)*cos(2*pi*z), -cos(2*pi*x)*sin(2*pi*y)*cos(2*pi*z), 0]}
"""


@dataclass(frozen=True)
class Workload:
    name: str
    text: str
    step: float
    steps: int  # that are timed, for each of --repeats
    settings: tuple[str, ...] = ()


WORKLOADS = (
    Workload("Heat, ADI", HEAT, 1e-5, 10, ("time.scheme=adi",)),
    Workload(
        "Heat, multigrid", HEAT, 1e-2, 1, ("time.scheme=backward_euler", "solver.preconditioner=multigrid")
    ),
    Workload("Wave, leapfrog", WAVE, 1e-4, 20, ("time.scheme=leapfrog",)),
    Workload("Flow", FLOW, 1e-4, 1),
)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Time a step of each model on several ranks.")
    parser.add_argument("heptad", help="the program")
    parser.add_argument("table", choices=["strong", "weak"])
    parser.add_argument("--backend", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument(
        "--cells", type=int, default=128, help="along each side: of all, or of a rank's share"
    )
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2], help="powers of two")
    parser.add_argument("--repeats", type=int, default=5, help="more give steadier times")
    parser.add_argument("--mpirun", default="mpirun", help="the launcher, with its options")
    return parser.parse_args()


def run(arguments: argparse.Namespace, workload: Workload, ranks: int, cubes: list[int], steps: int) -> float:
    """Returns the seconds that a run spends stepping, on a periodic box of `cubes` unit cubes."""
    settings = [
        *(
            f"grid.{axis}={{from: 0, to: {count}, cells: {count * arguments.cells}, periodic: true}}"
            for axis, count in zip("xyz", cubes, strict=True)
        ),
        f"time={{end: {steps * workload.step}, step: {workload.step}}}",
        "output={formats: [], checkpoints: false}",
        *workload.settings,
    ]
    with tempfile.TemporaryDirectory(dir=".") as folder:
        case = Path(folder, "given.yaml")
        case.write_text(workload.text)
        command = [*shlex.split(arguments.mpirun), "-np", str(ranks), arguments.heptad, "run", str(case)]
        command += ["--out", folder, "--backend", arguments.backend, *(f"--set={each}" for each in settings)]
        environment = {"OMP_NUM_THREADS": "1", **os.environ}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(done.stderr)
        timings = json.loads(Path(folder, "summary.json").read_text())["timings"]
    return float(timings["solve"] + timings["assembly"])


def step_seconds(arguments: argparse.Namespace, workload: Workload, ranks: int) -> float:
    """Subtracts a shorter run from a longer one, so that set-up and a damped start drop out."""
    doublings = round(math.log2(ranks)) if arguments.table == "weak" else 0
    cubes = [2 ** ((doublings + axis) // 3) for axis in range(3)]
    steps: int = arguments.repeats * workload.steps
    short = run(arguments, workload, ranks, cubes, 3)
    long = run(arguments, workload, ranks, cubes, 3 + steps)
    return (long - short) / steps


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_head(*titles: object) -> None:
    print_row(*titles)
    print("|" + "---|" * len(titles))


def milliseconds(seconds: float) -> str:
    return f"{1e3 * seconds:.3g}" if seconds < 1 else f"{1e3 * seconds:.0f}"


def print_scaling(arguments: argparse.Namespace) -> None:
    print_head("Ranks", *arguments.ranks)
    for workload in WORKLOADS:
        seconds = [step_seconds(arguments, workload, ranks) for ranks in arguments.ranks]
        print_row(workload.name, *map(milliseconds, seconds))


def main() -> None:
    arguments = parse_arguments()
    # Libraries are slow to load the first time.
    run(arguments, WORKLOADS[-1], 1, [1, 1, 1], 1)
    print_scaling(arguments)


if __name__ == "__main__":
    main()
