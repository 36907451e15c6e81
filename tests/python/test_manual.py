"""The examples of the manual, against exact answers."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import brentq

ROOT = Path(__file__).parents[2]


def blocks_of(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def quenched_centre(times):
    """The series for a plate with the Biot number 1 and the diffusivity 1e-5 m^2/s."""
    roots = np.array(
        [brentq(lambda z: z * np.sin(z) - np.cos(z), n * np.pi, (n + 0.5) * np.pi) for n in range(9)]
    )
    weights = 4 * np.sin(roots) / (2 * roots + np.sin(2 * roots))
    return 20 + 730 * np.exp(-np.outer(times, roots**2) * 1e-5 / 0.02**2) @ weights


def test_the_python_examples_give_their_answers():
    made = {}
    for block in blocks_of("python.md", "python"):
        exec(block, made)
    assert made["done"].results["supplied"] == pytest.approx(60)
    np.testing.assert_allclose(made["losses"], 1 / np.mean(1 / made["samples"], axis=1), rtol=1e-6)
    np.testing.assert_allclose(made["measured"], quenched_centre(made["times"]), atol=0.05)
    assert made["fit"].x == pytest.approx(2000, rel=1e-3)
    assert made["book"]["price"][1] == pytest.approx(6.0903, abs=1e-3)
    rows = np.arange(1, 31)
    np.testing.assert_allclose(made["x"][3, :, 5], rows * (31 - rows) / 2, rtol=1e-6)
    np.testing.assert_allclose(made["matrix"] @ made["half"], 0.5, atol=1e-6)
    assert made["report"].uses_grid


def test_the_cpp_examples_are_quoted_from_programs_that_are_tested():
    programs = "".join("".join(path.read_text().split()) for path in (ROOT / "examples").glob("*.cpp"))
    quoted = blocks_of("cpp.md", "cpp")
    assert quoted
    for block in quoted:
        assert "".join(block.split()) in programs
