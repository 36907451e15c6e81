"""heptad.run and heptad.Simulation, against exact answers and against the command."""

import gc
import json
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import heptad


def rod(**changes):
    """The exact temperature is exp(-t) cos(x)."""
    return {
        "model": "heat",
        "grid": {"x": {"from": 0, "to": np.pi, "cells": np.int64(100)}},
        "materials": {"metal": {"conductivity": 1, "density": 1, "specific_heat": 1}},
        "initial": "cos(x)",
        "time": {"end": 1, "tolerance": 1e-4},
        "results": {
            "end": {"probe": "temperature", "at": 0},
            "inside": {"probe": "temperature", "at": np.linspace(0.5, 2, 4)},
        },
    } | changes


def wall(conductivity):
    return {
        "model": "heat",
        "grid": {
            axis: {"from": 0, "to": 1, "cells": cells} for axis, cells in zip("xyz", (6, 4, 2), strict=True)
        },
        "materials": {"brick": {"conductivity": conductivity}},
        "boundaries": {
            "hot": {"side": "x_min", "temperature": 1},
            "cold": {"side": "x_max", "temperature": 0},
        },
        "results": {"flow": {"heat_flow": "hot"}},
    }


def command(*arguments):
    launch = [sys.executable, "-c", "import _heptad_system; _heptad_system.run_command()"]
    return subprocess.run([*launch, *map(str, arguments)], capture_output=True, text=True, check=False)


def test_a_run_gives_results_fields_history_and_timings_and_writes_nothing(backend, folder):
    done = heptad.run(rod(), backend)
    assert done.results["end"] == pytest.approx(np.exp(-1), abs=5e-4)
    np.testing.assert_allclose(
        done.fields["temperature"], [[np.exp(-1) * np.cos(done.centres["x"])]], atol=5e-4
    )
    exact = np.outer(np.exp(-done.history["time"]), np.cos(np.linspace(0.5, 2, 4)))
    np.testing.assert_allclose(done.history["inside"], exact, atol=5e-4)
    np.testing.assert_array_equal(done.history["inside"][-1], done.results["inside"])
    assert 0 < done.timings["solve"] < done.timings["total"]
    assert pickle.loads(pickle.dumps(done)).summary["backend"] == backend
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("heat/nafems_t4", "temperature"),
        ("heat/hollow_cylinder", "temperature"),
        ("diffusion/vessel", None),
        ("flow/taylor_green_2d", "pressure"),
        ("scan/staircase", None),
        ("wave/thin_layer", "pressure"),
        ("option/barrier", None),
    ],
)
def test_every_model_agrees_with_the_command_and_is_drawn(backend, name, field):
    case = heptad.CASES / f"{name}.yaml"
    assert (
        command("run", case, "--backend", backend, "--out", "out", "--set", "output.formats=[]").returncode
        == 0
    )
    simulation = heptad.Simulation(case, backend)
    done = simulation.run()
    for result, value in json.loads(Path("out/summary.json").read_text())["results"].items():
        np.testing.assert_array_equal(done.results[result], value)
    field = field or next(iter(done.fields))
    np.testing.assert_allclose(np.asarray(simulation.field(field)), done.fields[field], rtol=1e-6, atol=1e-12)
    assert done.plot().has_data()


def test_an_array_of_any_library_and_order_is_a_field(library):
    layers = np.array([1, 2, 4, 8, 16, 32.0])
    exact = 1 / np.mean(1 / layers)
    whole = np.ones((2, 4, 1)) * layers
    for given in [
        library.array(whole),
        library.array(np.asfortranarray(whole).astype(np.int32)),
        {"file": library.array(layers), "axes": ["x"]},
    ]:
        assert heptad.run(wall(given)).results["flow"] == pytest.approx(exact)
    assert heptad.run(wall(1), overrides={"materials.brick.conductivity": library.array(whole)}).results[
        "flow"
    ] == pytest.approx(exact)
    assert heptad.run(wall(library.array(np.array([5, 6, 7.0])))).results["flow"] == pytest.approx(5)


def test_three_values_on_a_line_of_three_cells_are_a_field():
    case = wall(np.array([1, 2, 4])) | {"grid": {"x": {"faces": np.arange(4)}}}
    assert heptad.run(case).results["flow"] == pytest.approx(1 / 1.75)


def test_a_scan_takes_its_voxels_from_an_array(backend):
    voxels = np.zeros((4, 5, 6), bool)
    voxels[:, :2] = True
    case = {"model": "effective_conductivity", "voxels": voxels, "conductivity": {0: 1, np.int8(1): 6}}
    results = heptad.run(case, backend).results
    assert (results["conductivity_x"], results["conductivity_y"]) == pytest.approx((3, 1.5))


def test_a_flow_goes_on_from_the_velocity_of_another_at_second_order(backend):
    axis = {"from": 0, "to": "2*pi", "cells": 32, "periodic": True}
    case = {
        "model": "flow",
        "grid": {"x": axis, "y": axis},
        "fluid": {"viscosity": 0.1},
        "time": {"end": 0.1},
    }
    first = heptad.run(case | {"initial": {"velocity": ["sin(x)*cos(y)", "-cos(x)*sin(y)"]}}, backend)
    second = heptad.run(case | {"initial": {"velocity": first.fields["velocity"]}}, backend)
    exact = np.exp(-0.04) * np.outer(np.cos(first.centres["y"]), np.sin(first.centres["x"]))
    np.testing.assert_allclose(second.fields["velocity"][0, ..., 0], exact, atol=0.016)


def test_traces_show_a_pulse_arrive(backend):
    case = {
        "model": "wave",
        "grid": {"x": {"from": 0, "to": 10, "cells": 400}},
        "medium": {"speed": 2},
        "sources": [{"at": 3, "ricker": {"frequency": 2}}],
        "receivers": [{"from": 4, "to": 6, "count": 2, "every": 0.005}],
        "time": {"end": 2.8},
    }
    ((time, values),) = heptad.run(case, backend).traces
    assert np.diff(time[values.argmax(axis=0)]) == pytest.approx(1, abs=0.011)


def test_fields_outlive_later_steps_and_their_simulation(backend):
    simulation = heptad.Simulation(rod(), backend)
    fields = {}
    for t in (0, 0.3, 1):
        simulation.advance_to(t)
        fields[simulation.time] = simulation.field("temperature")
    del simulation
    gc.collect()
    heptad.run(rod(initial=7), backend)
    for t, field in fields.items():
        assert np.asarray(field)[0, 0, 0] == pytest.approx(np.exp(-t), abs=5e-4)


def test_a_field_is_viewed_without_a_copy(library):
    on_host = library.name in ("numpy", "torch_cpu")
    field = heptad.Simulation(rod(), "cpu" if on_host else "cuda").field("temperature")
    module = sys.modules[library.name.split("_")[0]]
    first, second = module.from_dlpack(field), module.from_dlpack(field)
    del field
    first += 1
    np.testing.assert_allclose(
        library.host(second), [[1 + np.cos((np.arange(100) + 0.5) * np.pi / 100)]], atol=1e-4
    )


def test_a_folder_is_the_commands_and_holds_the_arrays(backend):
    case = rod(initial=np.cos((np.arange(100) + 0.5) * np.pi / 100), output={"every": 0.5})
    heptad.run(case, backend, out="out", overrides={"time.end": 0.5})
    done = heptad.run(case, backend, out="out", restart=True)
    assert done.summary["restarted_at"] == 0.5
    assert done.history["time"][0] < 0.5 < done.history["time"][-1]
    assert Path("out/report.html").exists()
    assert command("run", "out/case.yaml", "--backend", backend, "--out", "again").returncode == 0
    assert json.loads(Path("again/summary.json").read_text())["results"]["end"] == done.results["end"]


def test_bad_input_has_the_commands_message():
    Path("rod.yaml").write_text("model: heat\ngird: 1\n")
    with pytest.raises(heptad.InputError) as raised:
        heptad.run("rod.yaml")
    assert f"error: {raised.value}\n" == command("run", "rod.yaml").stderr
    assert isinstance(pickle.loads(pickle.dumps(raised.value)), ValueError)


@pytest.mark.parametrize(
    ("case", "message"),
    [
        (wall(-1), r"^materials.brick.conductivity: found -1"),
        (wall(np.ones((6, 4, 2))), r"^materials.brick.conductivity: the array has the shape \[6\]\[4\]\[2\]"),
        (wall(np.full((2, 4, 6), np.nan)), r"^materials.brick.conductivity: "),
        (wall(np.ones((2, 4, 6), complex)), "has the type complex128"),
        (wall(float("nan")), r"^materials.brick.conductivity: "),
        (wall(lambda x: x), "found a function"),
        ("missing.yaml", "missing.yaml"),
        ("model: heat\ngrid: {}", "several lines"),
        (None, "expected a path or a dict"),
    ],
)
def test_bad_cases_are_named(case, message):
    with pytest.raises(heptad.InputError, match=message):
        heptad.run(case)


def test_a_mistaken_call_leaves_the_simulation_usable():
    simulation = heptad.Simulation(rod())
    for call in (
        lambda: simulation.advance_to(2),
        lambda: simulation.advance_to(np.nan),
        lambda: simulation.field("heat"),
    ):
        with pytest.raises(heptad.InputError, match="expected"):
            call()
    assert simulation.run().results["end"] == pytest.approx(np.exp(-1), abs=5e-4)


def test_a_failure_is_raised_and_ends_the_simulation(backend):
    simulation = heptad.Simulation(rod(regions=[{"source": "exp(9*temperature)"}]), backend)
    with pytest.raises(heptad.NumericalError):
        simulation.run()
    with pytest.raises(heptad.InputError, match="cannot go on"):
        simulation.field("temperature")


def test_warnings_and_missed_expectations_are_pythons_warnings():
    with pytest.warns(heptad.HeptadWarning, match="no boundary fixes the level") as caught:
        heptad.run(wall(1) | {"boundaries": {}, "results": {}})
    assert caught[0].filename == __file__
    with pytest.warns(heptad.HeptadWarning, match="but 5 was expected"):
        heptad.run(wall(1), overrides={"results.flow.expect": 5, "results.flow.within": 0.1})


ENDLESS = rod(time={"end": 1, "step": 1e-8, "scheme": "crank_nicolson"}, results={})


def press_ctrl_c_soon():
    """The timer's thread can only run if the GIL is released."""
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()


def test_ctrl_c_stops_between_steps_and_the_run_can_go_on(backend):
    simulation = heptad.Simulation(ENDLESS, backend)
    press_ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        simulation.run()
    stopped = simulation.time
    simulation.advance_to(stopped + 1e-6)
    assert 0 < stopped < simulation.time < 1


def test_ctrl_c_cancels_a_steady_solve(backend):
    case = wall("1 + x") | {
        "grid": {"x": {"from": 0, "to": 1, "cells": 10**6}},
        "solver": {"preconditioner": "none", "max_iterations": 10**7},
    }
    simulation = heptad.Simulation(case, backend)
    press_ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        simulation.run()
    with pytest.raises(heptad.InputError, match="cancelled"):
        simulation.run()


def test_a_signal_handler_cannot_enter_a_running_simulation():
    simulation = heptad.Simulation(ENDLESS)
    before = signal.signal(signal.SIGINT, lambda *_: simulation.time)
    press_ctrl_c_soon()
    with pytest.raises(heptad.InputError, match="signal handler"):
        simulation.run()
    signal.signal(signal.SIGINT, before)


def test_python_exits_while_a_daemon_thread_runs():
    case = ENDLESS | {"grid": {"x": {"faces": [0, 1, 2]}}}
    start = f"threading.Thread(target=heptad.run, args=[{case}], daemon=True).start()"
    script = f"import heptad, threading, time; {start}; time.sleep(0.3)"
    subprocess.run([sys.executable, "-c", script], check=True, timeout=100)


def test_progress_is_shown_on_request_alone(capsys, monkeypatch):
    monkeypatch.setattr(heptad._console.ProgressLine, "quiet_seconds", 0)
    heptad.run(rod())
    assert capsys.readouterr() == ("", "")
    heptad.run(rod(), progress=True)
    assert "\r[" in capsys.readouterr().err


def flow_through(conductivity, backend="cpu", out=None):
    return heptad.run(
        wall(f"{conductivity}*(1 + y)"), backend, overrides={"grid.x.cells": 4000}, out=out
    ).results["flow"]


def test_sweeps_work_in_threads(backend):
    with ThreadPoolExecutor(4) as pool:
        flows = list(pool.map(lambda k: flow_through(k, backend, f"out{k}" if k % 2 else None), range(1, 9)))
    assert flows == pytest.approx(1.5 * np.arange(1, 9), rel=1e-5)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_sweeps_work_in_processes_that_fork_after_a_run():
    flow_through(1)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(flow_through, [2, 4]).get(100) == pytest.approx([3, 6], rel=1e-5)


def test_a_plot_shows_the_plane_or_the_history_that_is_asked_for():
    done = heptad.run(wall("1 + z"))
    picture = done.plot("temperature", y=0.3)
    assert (picture.get_title(), picture.get_xlabel(), picture.get_ylabel()) == ("y = 0.375", "x", "z")
    np.testing.assert_array_equal(picture.collections[0].get_array(), done.fields["temperature"][:, 1])
    done = heptad.run(rod())
    np.testing.assert_array_equal(done.plot("end").lines[0].get_ydata(), done.history["end"])
    with pytest.raises(heptad.InputError, match="expected one of temperature, end"):
        done.plot("edge")


def test_a_missing_library_is_named_with_its_remedy(folder):
    import _heptad_system

    Path("empty.c").write_text("")
    subprocess.run(
        "cc -shared empty.c -o libgone.so && cc -shared empty.c -Wl,--no-as-needed -L. -lgone -o user.so",
        shell=True,
        check=True,
    )
    advice = _heptad_system.advice_on_libraries(folder / "user.so")
    assert "libgone.so" in advice
    assert "sudo apt-get install libhdf5-dev" in advice
