"""Loads the compiled module, and defines what the package raises."""

import os
from pathlib import Path

from _heptad_system import advice_on_libraries

# OpenMP reads this as it loads. By default its idle threads spin for milliseconds, which slows the processes
# of a sweep severalfold.
_sets_spinning = not {"GOMP_SPINCOUNT", "OMP_WAIT_POLICY"} & set(os.environ)
if _sets_spinning:
    os.environ["GOMP_SPINCOUNT"] = "5000"
try:
    from . import _core as core
    from ._core import InputError, MachineError, NumericalError
except ImportError as error:
    for module in Path(__file__).parent.glob("_core.*.so"):
        if advice := advice_on_libraries(module):
            raise ImportError(advice) from error
    raise
finally:
    if _sets_spinning:
        del os.environ["GOMP_SPINCOUNT"]

__all__ = ["HeptadWarning", "InputError", "MachineError", "NumericalError", "core"]

# A forked child would wait for ever for OpenMP's threads, which it does not inherit.
os.register_at_fork(before=core.end_threads)


class HeptadWarning(UserWarning):
    """What the command prints as a warning."""


for _raised in (HeptadWarning, InputError, MachineError, NumericalError):
    _raised.__module__ = "heptad"
