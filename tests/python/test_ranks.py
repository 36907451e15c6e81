"""A case on the ranks of the caller's mpi4py communicator."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest

import heptad

SCRIPT = """
import sys, numpy as np, heptad
from mpi4py import MPI
centres = (np.arange(64) + 0.5) * np.pi / 64
case = {"model": "heat", "grid": {"x": {"from": 0, "to": "pi", "cells": 64}}, "initial": np.cos(centres),
        "materials": {"m": {"conductivity": 1, "density": 1, "specific_heat": 1}},
        "time": {"end": 1, "tolerance": 1e-4}, "results": {"end": {"probe": "temperature", "at": 0}}}
for out in (None, "out"):
    done = heptad.run(case, sys.argv[1], comm=MPI.COMM_WORLD, out=out)
    assert done.fields["temperature"].shape == (1, 1, 32)
    assert np.allclose(done.fields["temperature"], np.exp(-1) * np.cos(done.centres["x"]), atol=1e-3)
    assert abs(done.results["end"] - np.exp(-1)) < 1e-3
"""


def test_each_rank_gets_its_block_and_all_get_the_results(backend):
    if (
        not (shutil.which("mpirun") and find_spec("mpi4py"))
        or "openmpi" not in (heptad.CASES.parent / "system_packages.txt").read_text()
    ):
        pytest.skip("it needs a build with MPI, mpirun and mpi4py")
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    launch = ["mpirun", "--oversubscribe", "-n", "2", sys.executable, "-c", SCRIPT, backend]
    subprocess.run(launch, env=os.environ | as_root, check=True, timeout=200)
