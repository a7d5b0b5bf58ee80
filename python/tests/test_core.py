import pickle

import numpy as np
import pytest
import tautcloth
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import diags
from tautcloth import Cholesky, Simulation

G = 9.81


class Elastics(tautcloth.Energy):
    """Springs of no length, each with its own stiffness along each axis."""

    def __init__(self, nodes, stiffness):
        self.nodes, self.stiffness = nodes, np.array(stiffness, float)

    def value(self, x, elements):
        return 0.5 * (self.stiffness[elements] * (x[:, 1] - x[:, 0]) ** 2).sum(axis=1)

    def gradient(self, x, elements):
        pull = self.stiffness[elements] * (x[:, 1] - x[:, 0])
        return np.stack([-pull, pull], axis=1)

    def hessian(self, x, elements):
        return np.einsum("ij,ea,ab->eiajb", [[1, -1], [-1, 1]], self.stiffness[elements], np.eye(3))


def chain(**time):
    return Simulation(
        network={"nodes": np.zeros((3, 3)), "masses": 1, "fixed": 0}, time=time, contact=False
    )


def test_a_built_in_term_has_its_closed_form():
    spring = {"nodes": [0, 1], "stiffness": 10, "rest_length": 1}
    sim = Simulation(
        network={"nodes": [[0, 0, 1], [2, 0, 1]], "masses": 3, "springs": spring}, contact=False
    )
    value, gradient, hessian = sim.evaluate(sim.terms[1])
    along = np.kron([[1, -1], [-1, 1]], np.diag([10, 0, 0]))
    block = np.diag([10, 5, 5])
    assert value == 5 and sim.evaluate().value == pytest.approx(5 + 6 * G)
    assert_allclose(gradient, [[-10, 0, 0], [10, 0, 0]])
    assert_allclose(hessian.toarray(), np.kron([[1, -1], [-1, 1]], block))
    assert_allclose(sim.step_matrix(0.1).toarray(), along + 300 * np.eye(6))
    assert "confirmed" in sim.check_derivatives()


def test_an_energy_of_pythons_holds_a_chain_and_pickles():
    sim = chain(integrator="static")
    sim.add(Elastics([[0, 1], [1, 2]], [[1, 2, 100], [3, 4, 50]]))
    twin = pickle.loads(pickle.dumps(sim))
    sim.run()
    twin.run()
    assert_allclose(sim["network"].positions[:, 2], [0, -0.02 * G, -0.04 * G], atol=1e-7)
    assert_array_equal(twin["network"].positions, sim["network"].positions)


def test_the_checker_finds_a_wrong_hessian():
    class Wrong(Elastics):
        def hessian(self, x, elements):
            return super().hessian(x, elements) * [1, 1.01, 1]

    positions, stiffness = np.random.default_rng(1).normal(size=(2, 3)), [[1, 2, 3]]
    tautcloth.check_derivatives(Elastics([[0, 1]], stiffness), positions)
    assert_allclose(
        tautcloth.evaluate(Elastics([[0, 1]], stiffness), positions).hessian.diagonal(),
        [1, 2, 3] * 2,
    )
    with pytest.raises(tautcloth.DerivativeError, match="Wrong"):
        tautcloth.check_derivatives(Wrong([[0, 1]], stiffness), positions)


def test_an_energys_own_exception_comes_through():
    class Fragile(Elastics):
        def gradient(self, x, elements):
            if x.min() < -0.1:
                raise ZeroDivisionError("too far")
            return super().gradient(x, elements)

    sim = chain()
    sim.add(Fragile([[0, 1]], [[1, 1, 1]]))
    with pytest.raises(ZeroDivisionError, match="too far"):
        sim.advance(1)
    assert sim.frame == 4 and np.isfinite(sim["network"].positions).all()
    with pytest.raises(tautcloth.InputError, match="node 9"):
        sim.add(Elastics([[0, 9]], [[1, 1, 1]]))
    with pytest.raises(tautcloth.InputError, match="shape"):
        tautcloth.evaluate(
            type("Flat", (Elastics,), {"value": lambda *_: 1})([[0, 1]], [[1] * 3]), np.eye(3)
        )


def test_cholesky_solves_the_second_difference():
    n = 50
    matrix, steps = diags([-1.0, 2.0, -1.0], [-1, 0, 1], (n, n)), np.arange(1, n + 1)
    factor, parabola = Cholesky(matrix), steps * (n + 1 - steps) / 2
    assert factor.log_determinant == pytest.approx(np.log(n + 1))
    assert_allclose(factor.solve(np.ones(n)), parabola)
    factor.factorise(2 * matrix)
    assert_allclose(factor.solve(np.ones((n, 2)) * [2, 6]), np.outer(parabola, [1, 3]))
    for wrong, words in [
        (-matrix, "positive definite"),
        (np.triu(matrix.toarray()), "symmetric"),
        (np.ones((2, 3)), "square"),
    ]:
        with pytest.raises(tautcloth.MatrixError, match=words):
            Cholesky(wrong)
