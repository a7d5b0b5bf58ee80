import numpy as np
import pytest
import tautcloth

TIME = {"dt": 0.1, "frames": 5, "integrator": "tr-bdf2", "tolerance": 1e-9}


def stones():
    return tautcloth.Simulation(
        time=TIME,
        network={"name": "stones", "nodes": [[0, 0, 0], [1, 0, 0]], "masses": [1, 4]},
        force={"force": [2, 0, 0]},
    )


def test_a_tape_has_the_frames_and_the_derivatives_of_free_flight():
    sim = stones()
    tape = sim.record()
    assert sim.frame == tape.frames == 5 and tape.positions("stones").shape == (6, 2, 3)
    assert np.array_equal(tape.positions("stones", -1), sim["stones"].positions)
    paths = ["gravity.z", "force.force", "network.stones.masses.*", "network.stones.velocities"]
    gradient = tape.gradient({"stones": [1, 0, 1]}, paths)
    assert isinstance(gradient["gravity.z"], float) and gradient["gravity.z"] == pytest.approx(0.25)
    assert gradient["force.force"] == pytest.approx([0.15625, 0, 0.15625])
    assert gradient["network.stones.masses.*"] == pytest.approx([-0.25, -0.25 / 16])
    assert gradient["network.stones.velocities"] == pytest.approx(np.tile([0.5, 0, 0.5], (2, 1)))


def test_slopes_may_be_given_by_frame_and_by_the_velocities():
    tape, every = stones().record(), np.zeros((6, 2, 3))
    every[2, :, 2] = 1
    for slopes in [every, {2: [0, 0, 1]}, {-4: every[2]}]:
        assert tape.gradient({"stones": slopes}, "gravity.z")["gravity.z"] == pytest.approx(0.04)
    by_speed = tape.gradient({}, ["gravity.z"], velocities={"stones": every})
    assert by_speed["gravity.z"] == pytest.approx(0.4)


def test_wrong_arguments_raise_their_own_exceptions():
    tape = stones().record(1)
    for slopes, path, error in [
        ({"stones": np.ones((3, 3))}, "gravity.z", tautcloth.InputError),
        ({"stones": {2: 1}}, "gravity.z", tautcloth.InputError),
        ({"rocks": 1}, "gravity.z", tautcloth.NotFoundError),
        ({"stones": 1}, "wind.speed", tautcloth.NotFoundError),
        ({"stones": 1}, "time.dt", tautcloth.DerivativeError),
    ]:
        with pytest.raises(error):
            tape.gradient(slopes, [path])
    with pytest.raises(tautcloth.InputError):
        stones().record(-1)


def test_a_simulation_is_a_layer_of_pytorch():
    torch = pytest.importorskip("torch")
    from tautcloth.torch import simulate

    sim = stones()
    paths = ["gravity.z", "force.force", "network.stones.velocities"]
    values = [torch.tensor(-5.0), torch.tensor([1.0, 2, 3]), torch.ones(2, 3)]
    values = [value.double().requires_grad_() for value in values]

    def layer(*values):
        return simulate(sim, dict(zip(paths, values, strict=True)), "stones", 2)

    assert torch.autograd.gradcheck(layer, values, eps=1e-3) and sim.frame == 0
