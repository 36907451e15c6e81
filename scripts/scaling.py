"""Times a step of each model on several ranks, and prints the tables of docs/ranks.md.

    python3 scripts/scaling.py build/heptad strong --backend cpu --cells 256 --ranks 1 2 4 8 16
    python3 scripts/scaling.py build/heptad weak --backend cpu --cells 128 --ranks 1 2 4 8 16
    python3 scripts/scaling.py build/heptad model --backend cuda --cells 256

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

# What the model assumes of a cluster.
SECONDS_AN_EXCHANGE = 20e-6
SECONDS_A_MESSAGE = 5e-6
BYTES_A_SECOND = 20e9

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
    # Where lines are dealt to every rank in a row: how the bytes grow once three axes are cut, and not two.
    dealt_growth: float | None = None


WORKLOADS = (
    Workload("Heat, ADI", HEAT, 1e-5, 10, ("time.scheme=adi",), dealt_growth=1.5),
    Workload(
        "Heat, multigrid", HEAT, 1e-2, 1, ("time.scheme=backward_euler", "solver.preconditioner=multigrid")
    ),
    Workload("Wave, leapfrog", WAVE, 1e-4, 20),
    Workload("Flow", FLOW, 1e-4, 1, dealt_growth=2),
)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Time a step of each model on several ranks.")
    parser.add_argument("heptad", help="the program")
    parser.add_argument("table", choices=["strong", "weak", "model"])
    parser.add_argument("--backend", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument(
        "--cells", type=int, default=128, help="along each side: of all, or of a rank's share"
    )
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2], help="powers of two")
    parser.add_argument("--repeats", type=int, default=5, help="more give steadier times")
    parser.add_argument("--mpirun", default="mpirun", help="the launcher, with its options")
    return parser.parse_args()


def run(
    arguments: argparse.Namespace, workload: Workload, ranks: int, cubes: list[int], steps: int
) -> dict[str, float]:
    """The seconds and the communication of a whole run, on a periodic box of so many unit cubes."""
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
        summary = json.loads(Path(folder, "summary.json").read_text())
    figures = {name: value for name, value in summary.get("communication", {}).items() if name != "blocks"}
    return figures | {"seconds": summary["timings"]["solve"] + summary["timings"]["assembly"]}


def of_a_step(arguments: argparse.Namespace, workload: Workload, ranks: int, grows: bool) -> dict[str, float]:
    """The difference between a longer and a shorter run, so that set-up and a damped start drop out."""
    doublings = round(math.log2(ranks)) if grows else 0
    cubes = [2 ** ((doublings + axis) // 3) for axis in range(3)]
    steps = arguments.repeats * workload.steps
    short = run(arguments, workload, ranks, cubes, 3)
    long = run(arguments, workload, ranks, cubes, 3 + steps)
    return {name: (long[name] - short[name]) / steps for name in long}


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
        steps = [
            of_a_step(arguments, workload, ranks, arguments.table == "weak") for ranks in arguments.ranks
        ]
        print_row(workload.name, *(milliseconds(step["seconds"]) for step in steps))


def network_seconds(workload: Workload, on_eight: dict[str, float], gpus: int) -> float:
    """Eight blocks are cut along two axes, and more along all three."""
    messages, sent = on_eight["messages"], on_eight["bytes"]
    if gpus > 8:
        messages *= 1.5
    if gpus > 8 and workload.dealt_growth:
        in_a_row = round(gpus ** (1 / 3))
        messages *= in_a_row - 1
        sent *= workload.dealt_growth * 2 * (in_a_row - 1) / in_a_row
    return (
        on_eight["exchanges"] * SECONDS_AN_EXCHANGE
        + (messages + on_eight["reductions"] * math.log2(gpus)) * SECONDS_A_MESSAGE
        + sent / BYTES_A_SECOND
    )


def print_model(arguments: argparse.Namespace) -> None:
    """From eight ranks that take turns on one device."""
    counts = ("exchanges", "messages", "reductions")
    sizes = (8, 64, 512)
    print_head("A step", *map(str.title, counts), "MB", "Alone", "In turn", *(f"{n} GPUs" for n in sizes))
    for workload in WORKLOADS:
        alone = of_a_step(arguments, workload, 1, grows=True)
        on_eight = of_a_step(arguments, workload, 8, grows=True)
        work = (alone["seconds"], on_eight["seconds"] / 8)
        networks = [network_seconds(workload, on_eight, gpus) for gpus in sizes]
        print_row(
            workload.name,
            *(round(on_eight[name]) for name in counts),
            f"{on_eight['bytes'] / 1e6:.0f}",
            *map(milliseconds, work),
            *(" to ".join(milliseconds(each + network) for each in work) for network in networks),
        )


def main() -> None:
    arguments = parse_arguments()
    # Libraries are slow to load the first time.
    run(arguments, WORKLOADS[-1], 1, [1, 1, 1], 1)
    (print_model if arguments.table == "model" else print_scaling)(arguments)


if __name__ == "__main__":
    main()
