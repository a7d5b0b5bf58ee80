"""Energies of your own, their derivatives, and the checker that proves them."""

from abc import ABC, abstractmethod
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Entries, Floats, Sparse, floats, integers, sparse
from .errors import InputError


class Energy(ABC):
    """A potential energy that is a sum over elements, each of which depends on a few nodes.

    ``nodes`` has a row of ``k`` different nodes for each element. Each method gets the positions
    ``x`` of ``m`` elements, with the shape ``(m, k, 3)``, and the slice of the ``elements`` that
    those are. It must keep no state, since it is called from several threads, in any order.
    """

    nodes: ArrayLike

    @property
    def name(self) -> str:
        """What reports and errors call it."""
        return type(self).__name__

    @abstractmethod
    def value(self, x: Floats, elements: slice) -> ArrayLike:
        """The energy of each element in J, with the shape ``(m,)``."""

    @abstractmethod
    def gradient(self, x: Floats, elements: slice) -> ArrayLike:
        """Its first derivatives in N, with the shape ``(m, k, 3)``."""

    @abstractmethod
    def hessian(self, x: Floats, elements: slice) -> ArrayLike:
        """Its exact second derivatives in N/m, with the shape ``(m, k, 3, k, 3)``."""


class Evaluation(NamedTuple):
    """An energy in J, its gradient in N with a row for each node, and its Hessian in N/m.

    The Hessian is a SciPy sparse array, whose row ``3 * node + axis`` is that of a coordinate.
    """

    value: float
    gradient: Floats
    hessian: Sparse


def evaluate(energy: Energy, positions: ArrayLike) -> Evaluation:
    """The value and the derivatives of an energy, for nodes at these positions."""
    given = _rows(positions)
    return evaluation(term_of(energy).evaluate(given), given.shape[1])


def check_derivatives(energy: Energy, positions: ArrayLike) -> str:
    """Compares derivatives with finite differences, and says what it has confirmed.

    A wrong one raises ``DerivativeError``, which names its element and its entry.
    """
    return term_of(energy).check_derivatives(_rows(positions))


def evaluation(parts: tuple[float, Floats, Entries], dimension: int) -> Evaluation:
    value, gradient, entries = parts
    return Evaluation(value, gradient.reshape(-1, dimension), sparse(len(gradient), entries))


def term_of(energy: Energy) -> _native.Energy:
    if not isinstance(energy, Energy):
        raise InputError(f"{type(energy).__name__} is no energy; derive it from tautcloth.Energy")
    nodes = integers(getattr(energy, "nodes", ()), f"{energy.name}.nodes")
    if nodes.ndim != 2 or np.any(nodes < 0):
        raise InputError(f"{energy.name}.nodes needs a row of numbers from 0 for each element")
    return _native.Energy(energy.name, nodes.astype(np.uintp), partial(_derivative, energy))


def _derivative(energy: Energy, order: int, x: Floats, first: int, end: int) -> Floats:
    name = ["value", "gradient", "hessian"][order]
    result = floats(getattr(energy, name)(x, slice(first, end)), f"{energy.name}.{name}")
    shape = x.shape[:1] + order * x.shape[1:]
    if result.shape != shape:
        raise InputError(f"{energy.name}.{name} gave the shape {result.shape}, and not {shape}")
    return result.ravel()


def _rows(positions: ArrayLike) -> Floats:
    given = floats(positions, "positions")
    if given.ndim != 2:
        raise InputError(f"positions has the shape {given.shape}, but needs a row for each node")
    return given
