"""A simulation as a layer of PyTorch, which the extra ``torch`` installs."""

from collections.abc import Mapping
from typing import Any

import torch

from ._arrays import Floats
from .gradients import Tape
from .simulation import Simulation


def simulate(
    sim: Simulation, values: Mapping[str, torch.Tensor], name: str, frames: int | None = None
) -> tuple[torch.Tensor, torch.Tensor]:
    """The positions and velocities of an object in all frames of a run with these values, by path.

    Both have the shape (frames + 1, vertices, 3), and gradients flow back to the values. The run
    is that of a copy, so the simulation stays as it is.
    """
    positions, velocities = _Run.apply(sim, name, frames, list(values), *values.values())
    return positions, velocities


class _Run(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(
        context: Any,  # noqa: ANN401
        sim: Simulation,
        name: str,
        frames: int | None,
        paths: list[str],
        *values: torch.Tensor,
    ) -> tuple[torch.Tensor, ...]:
        arrays = [value.detach().cpu().double().numpy() for value in values]
        tape = _with_values(sim, dict(zip(paths, arrays, strict=True))).record(frames)
        context.run = tape, name, paths
        context.save_for_backward(*values)
        motion = [torch.from_numpy(it) for it in (tape.positions(name), tape.velocities(name))]
        return tuple(it.to(values[0]) if values else it for it in motion)

    @staticmethod
    def backward(context: Any, *slopes: torch.Tensor) -> tuple[torch.Tensor | None, ...]:  # noqa: ANN401
        run: tuple[Tape, str, list[str]] = context.run
        tape, name, paths = run
        positions, velocities = [{name: it.detach().cpu().double().numpy()} for it in slopes]
        wanted = [
            it for it, needs in zip(paths, context.needs_input_grad[4:], strict=True) if needs
        ]
        gradient = tape.gradient(positions, wanted, velocities=velocities)
        derivatives = [
            torch.as_tensor(gradient[path]).to(value).reshape(value.shape)
            if path in wanted
            else None
            for path, value in zip(paths, context.saved_tensors, strict=True)
        ]
        return None, None, None, None, *derivatives


def _with_values(sim: Simulation, values: dict[str, Floats]) -> Simulation:
    """A copy of a simulation. A key that only its file has takes building it again."""
    starts = [path for path in values if path.endswith((".positions", ".velocities"))]
    keys = [path for path in values if path not in starts and path not in sim.parameters]
    twin = sim._rebuilt({path: values[path] for path in keys}) if keys else sim.copy()
    for path, value in values.items():
        if path in starts:
            name, state = path.partition(".")[2].rsplit(".", 1)
            setattr(twin[name], state, value)
        elif path not in keys:
            twin.parameters[path] = value.item()
    return twin
