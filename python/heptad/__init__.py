"""PDEs on rectilinear grids, on GPUs or CPU threads: cases, option prices, and solvers for arrays."""

from pathlib import Path

from ._load import HeptadWarning, InputError, MachineError, NumericalError, core
from ._price import price
from ._result import Result
from ._simulation import DeviceField, Simulation, run
from ._solvers import Report, Solver, solve, solve_tridiagonal

__version__: str = core.version

CASES: Path = Path(__file__).with_name("cases")
"""The folder of the shipped cases."""

__all__ = [
    "CASES",
    "DeviceField",
    "HeptadWarning",
    "InputError",
    "MachineError",
    "NumericalError",
    "Report",
    "Result",
    "Simulation",
    "Solver",
    "price",
    "run",
    "solve",
    "solve_tridiagonal",
]
