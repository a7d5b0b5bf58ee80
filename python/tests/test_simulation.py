import _thread
import copy
import multiprocessing
import pickle
import shutil
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
import tautcloth
from conftest import program, vertices
from numpy.testing import assert_allclose, assert_array_equal
from tautcloth import Batch, Camera, Simulation

G = 9.81
SHEET = {"name": "sheet", "grid": {"nodes": [5, 5], "size": [0.2, 0.2]}}


def test_every_way_gives_the_bits_of_the_program(drape):
    program(
        "run",
        drape,
        "--out",
        drape.parent / "out",
        "--format",
        "obj",
        "--set",
        "contact.friction=0.6",
    )
    expected = vertices(drape.parent / "out/sheet_0006.obj")
    sim = tautcloth.load(drape, set={"contact.friction": 0.6})
    batch = Batch(tautcloth.load(drape), 3, {"contact.friction": [0.1, 0.6, 0.9]})
    sim.advance(0.12)
    twin, pickled = copy.deepcopy(sim), pickle.dumps(sim)
    shutil.rmtree(drape.parent / "meshes")
    sim.run()
    for _ in range(3):
        twin.step()
    batch.advance(0.24)
    code = "s = load(stdin.buffer); s.advance(0.12); dump(s['sheet'].positions, stdout.buffer)"
    other = subprocess.run(
        [sys.executable, "-c", f"from pickle import *; from sys import *; {code}"],
        input=pickled,
        capture_output=True,
        check=True,
        cwd="/",
    )
    assert len(sim.contacts.forces) > 0
    for positions in [
        *(it["sheet"].positions for it in (sim, twin, batch[1])),
        pickle.loads(other.stdout),
    ]:
        assert_array_equal(positions, expected)
    assert not np.array_equal(batch.positions("sheet")[0], expected)


def test_a_pickle_has_what_was_done_to_it():
    sim = Simulation(
        cloth=SHEET,
        obstacle={"name": "ball", "sphere": {"centre": [0.1, 0.1, -0.06], "radius": 0.05}},
    )
    sim.parameters["cloth.sheet.material.area_density"] = 0.4
    sim["sheet"].grab([0, 4])
    sim.advance(0.1)
    sim["sheet"].move([0], [0, 0, 0.01])
    sim["ball"].place([0, 0, 0.01])
    twin = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(sim))))
    for it in (sim, twin):
        it.advance(0.1)
    assert_array_equal(twin["sheet"].positions, sim["sheet"].positions)
    assert_allclose(twin["sheet"].masses.sum(), 0.4 * 0.04)
    assert list(pickle.loads(pickle.dumps(tautcloth.load("garment")))) == ["skirt", "leg"]


def test_arrays_make_a_mesh_that_falls_freely_for_any_time():
    mesh = {"vertices": np.eye(3, dtype=np.float32), "faces": np.array([[0, 1, 2]])}
    sim = Simulation(cloth={"mesh": mesh, "velocity": None}, gravity=np.array([0, 0, -2.0]))
    sim.advance(0.25)
    assert (sim.frame, sim.time) == (8, pytest.approx(0.25))
    assert_allclose(sim["cloth"].positions, np.eye(3) - [0, 0, 0.25**2], atol=1e-6)
    assert_allclose(sim["cloth"].velocities, [[0, 0, -0.5]] * 3, atol=1e-6)
    assert_array_equal(sim["cloth"].triangles, [[0, 1, 2]])


def test_the_floor_and_then_a_hand_carry_the_weight():
    sim = Simulation(
        cloth=SHEET | {"translate": [0, 0, 0.002]}, obstacle={"floor": 0}, drag={"rate": 15}
    )
    sheet, weight = sim["sheet"], [0, 0, G * sim["sheet"].masses.sum()]
    sim.advance(0.5)
    for force in (
        sheet.contact_forces.sum(axis=0),
        sheet.contact_force,
        -sim["floor"].contact_force,
    ):
        assert_allclose(force, weight, atol=1e-3)
    sheet.grab(range(5))
    for _ in range(15):
        sheet.move(sheet.held, sheet.positions[:5] + [0, 0, 0.02])
        sim.step()
    sim.advance(2)
    assert_allclose(sheet.reactions.sum(axis=0), weight, atol=1e-3)
    assert 0 < sheet.strains.max() < 0.01
    sheet.release()
    sim.advance(2)
    assert sheet.positions[:, 2].max() < 0.1


def test_a_planar_scene_has_two_columns():
    sim = Simulation(planar=True, network={"nodes": [[1, 2]], "masses": 1})
    sim["network"].velocities = [3, 0]
    sim.advance(0.1)
    assert_allclose(sim["network"].positions, [[1.3, 2 - 0.005 * G]], atol=1e-6)


def test_depth_is_the_distance_from_the_camera():
    sim = Simulation(cloth=SHEET | {"translate": [0, 0, 0.25]})
    picture = sim.picture(Camera((40, 20), (0, np.pi / 2), centre=(0, 0, 0), span=1))
    expected = np.full((20, 40), np.inf)
    expected[6:10, 20:24] = 0.75
    assert_allclose(picture.depth, expected, atol=1e-6)
    assert picture.rgb.shape == (20, 40, 3) and picture.rgb[8, 22, 0] > picture.rgb[8, 22, 2]
    film = tautcloth.Film()
    film.record(sim)
    assert sim._repr_png_().startswith(b"\x89PNG") and "R0lGOD" in film._repr_html_()


def test_it_writes_the_files_of_the_program(drape):
    formats, (ours, theirs) = "obj,usd,pc2,mdd,vtu,glb,png,gif", (drape.parent / it for it in "ab")
    program("run", drape, "--out", theirs, "--format", formats)
    tautcloth.load(drape).run(ours, formats.split(","))
    for file in theirs.iterdir():
        assert file.name == "timings.csv" or file.read_bytes() == (ours / file.name).read_bytes()
    with pytest.raises(tautcloth.FileError, match="overwrite"):
        tautcloth.load(drape).run(ours)


@pytest.mark.parametrize("count", [0, 2])
def test_ctrl_c_leaves_whole_frames_and_other_threads_run_meanwhile(count):
    start = Simulation(cloth=SHEET | {"fixed": [0, 4]}, wind={"velocity": [0, 9, 1]})
    runner = Batch(start, count) if count else start.copy()
    # A process that is started in the background has no handler for Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.1, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        runner.advance(2e3)
    sim = runner[0] if count else runner
    start.advance(sim.time + sim.dt)
    sim.step()
    assert_array_equal(sim["sheet"].positions, start["sheet"].positions)


def hang(_=None):
    sim = Simulation(cloth={"grid": {"nodes": [48, 48], "size": [1, 1]}, "fixed": [0, 47]})
    sim.step(0.01)
    return sim["cloth"].positions


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_a_forked_process_and_any_threads_give_the_same_bits():
    expected = hang()
    tautcloth.set_threads(3)
    assert_array_equal(hang(), expected)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(hang).get(timeout=300), expected)
    tautcloth.set_threads(None)


def test_a_member_that_fails_stands_still_until_it_is_reset():
    batch = Batch(
        Simulation(cloth=SHEET | {"fixed": [0, 4]}),
        3,
        {"cloth.sheet.material.stretch": [1e3, 1e300, 1e3]},
    )
    reports = batch.advance(0.1)
    assert [it is None for it in reports] == [False, True, False]
    assert isinstance(batch.errors[1], tautcloth.StepError)
    batch.reset(1)
    batch.reset(2)
    batch[1].parameters["cloth.sheet.material.stretch"] = 1e3
    batch.step()
    assert [member.frame for member in batch] == [4, 1, 1]


def endless():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (
            lambda _: Simulation(cloth=[SHEET | {"materal": "silk"}]),
            "Scene",
            "at cloth.0.*materal.*material",
        ),
        (
            lambda _: Simulation(cloth=SHEET | {"material": {"bending": -1}}),
            "Scene",
            "material.bending",
        ),
        (lambda _: Simulation(gravity=[0, 0, np.nan]), "Scene", "gravity.2.*finite"),
        (lambda _: Simulation(gravity=endless()), "Input", "limits"),
        (lambda _: Simulation(cloth={"fixed": {1, 2}}), "Input", "cloth.fixed is a set"),
        (
            lambda _: Simulation(cloth={"grid": {"nodes": [10**6] * 2, "size": [1, 1]}}),
            "Scene",
            "nodes",
        ),
        (
            lambda _: Simulation(cloth={"mesh": {"vertices": np.eye(3), "faces": [[0, 1, 7]]}}),
            "Scene",
            "7",
        ),
        (lambda _: tautcloth.load("missing.toml"), "File", "missing.toml"),
        (lambda _: tautcloth.load("drape", set={"obstacle.radius": 1}), "NotFound", "names"),
        (lambda sim: sim["shet"], "NotFound", "sheet"),
        (lambda sim: sim.parameters["contact.fricton"], "NotFound", "contact.friction"),
        (lambda sim: sim.parameters.update({"contact.friction": -1}), "Input", "-1"),
        (lambda sim: sim.advance(np.inf), "Input", "seconds"),
        (lambda sim: sim.step(-1), "Input", "-1"),
        (lambda sim: sim["sheet"].grab([3, 25]), "Input", "no vertex 25"),
        (lambda sim: sim["sheet"].grab([0.5]), "Input", "whole numbers"),
        (lambda sim: sim["sheet"].move([3], [0, 0, 1]), "Input", "grab it first"),
        (lambda sim: sim["sheet"].place([0, 0, 1]), "Input", "obstacle"),
        (lambda sim: setattr(sim["sheet"], "positions", np.zeros((3, 3))), "Input", r"\(25, 3\)"),
        (
            lambda sim: setattr(sim["sheet"], "positions", [[1] * 3] * 24 + [[np.nan] * 3]),
            "Input",
            "NaN",
        ),
        (lambda sim: sim.picture(Camera(size=(10**6, 20))), "Input", "width"),
        (lambda sim: sim.run("unused", ["fbx"]), "Input", "fbx"),
    ],
)
def test_bad_input_is_refused_by_name_and_changes_nothing(call, kind, words):
    sim = Simulation(cloth=SHEET)
    before = pickle.dumps(sim)
    with pytest.raises(getattr(tautcloth, f"{kind}Error"), match=words):
        call(sim)
    assert pickle.dumps(sim) == before
