"""Writes figure.glb, a skinned mannequin that turns on the spot. It needs NumPy and scikit-image.

The figure is in metres, with y up, and faces z. Its skin is the smooth union of tapered capsules.
"""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from skimage.measure import marching_cubes

Array = NDArray[Any]
Point = tuple[float, float, float]

CELL = 0.021
SECONDS = 4.0

# Each joint has a parent and a place at rest. Each limb has a joint, two ends and their radii.
JOINTS: dict[str, tuple[str, Point]] = {
    "hips": ("", (0, 0.98, 0)),
    "chest": ("hips", (0, 1.12, 0)),
    "head": ("chest", (0, 1.47, -0.01)),
}
LIMBS: list[tuple[str, Point, Point, float, float]] = [
    ("chest", (0, 1.38, -0.015), (0, 1.52, -0.005), 0.048, 0.038),
    ("head", (0, 1.575, 0.02), (0, 1.64, 0), 0.055, 0.08),
]
for side, x in [("left", 1), ("right", -1)]:
    hip, knee, ankle = (0.08 * x, 0.92, 0), (0.085 * x, 0.5, 0.01), (0.08 * x, 0.07, -0.02)
    shoulder, elbow, wrist = (0.17 * x, 1.37, -0.01), (0.4 * x, 1.23, -0.02), (0.61 * x, 1.11, 0.02)
    calf, waist = (0.085 * x, 0.37, -0.012), (0.035 * x, 1.08, 0)
    JOINTS |= {
        f"{side} thigh": ("hips", hip),
        f"{side} shin": (f"{side} thigh", knee),
        f"{side} arm": ("chest", shoulder),
        f"{side} forearm": (f"{side} arm", elbow),
    }
    LIMBS += [
        ("hips", (0.06 * x, 0.93, -0.015), waist, 0.095, 0.07),
        ("chest", waist, (0.055 * x, 1.29, 0.005), 0.07, 0.088),
        ("chest", (0.03 * x, 1.39, -0.015), shoulder, 0.045, 0.04),
        (f"{side} thigh", hip, knee, 0.075, 0.045),
        (f"{side} shin", knee, calf, 0.043, 0.05),
        (f"{side} shin", calf, ankle, 0.05, 0.027),
        (f"{side} shin", (0.08 * x, 0.04, -0.03), (0.1 * x, 0.025, 0.13), 0.036, 0.024),
        (f"{side} arm", shoulder, elbow, 0.042, 0.032),
        (f"{side} forearm", elbow, wrist, 0.033, 0.021),
        (f"{side} forearm", wrist, (0.7 * x, 1.06, 0.04), 0.021, 0.025),
    ]


def distances(points: Array) -> Array:
    """The distance of some points from each limb, in m."""
    each = []
    for _, start, end, first, last in LIMBS:
        offset, axis = points - start, np.subtract(end, start)
        share = np.clip(offset @ axis / (axis @ axis), 0, 1)
        away = np.linalg.norm(offset - share[..., None] * axis, axis=-1)
        each.append(away - first - share * (last - first))
    return np.array(each)


def height(points: Array) -> Array:
    """About the distance of some points from the skin, in m."""
    return np.asarray(-0.009 * np.logaddexp.reduce(-distances(points) / 0.009))


def skin() -> tuple[Array, Array]:
    """The vertices and the triangles of the skin, evened out along it."""
    grid = np.mgrid[-0.798:0.8:CELL, -0.05:1.8:CELL, -0.2:0.22:CELL].transpose(1, 2, 3, 0)
    vertices, triangles, _, _ = marching_cubes(height(grid), 0, spacing=(CELL,) * 3)
    vertices += grid[0, 0, 0]
    for _ in range(6):
        sums = np.zeros_like(vertices)
        np.add.at(sums, triangles, vertices[triangles].mean(axis=1, keepdims=True))
        vertices = sums / np.bincount(triangles.ravel())[:, None]
        slope = np.array([height(vertices + it) - height(vertices - it) for it in 1e-4 * np.eye(3)])
        vertices -= (height(vertices) * slope / np.linalg.norm(slope, axis=0)).T
    return vertices, triangles


def dance(times: Array) -> dict[str, tuple[Point, Array]]:
    """The axis of each joint that turns, and its angles in rad."""

    def rise(start: float, end: float) -> Array:
        return np.asarray(
            0.5 - 0.5 * np.cos(np.pi * np.clip((times - start) / (end - start), 0, 1))
        )

    lift, wind = rise(0.2, 1.2) - rise(1.7, 3.0), rise(0.0, 0.5) - rise(0.5, 1.1)
    return {
        "hips": ((0, 1, 0), 2 * np.pi * rise(0.5, 2.1) - 0.35 * wind),
        "chest": ((-0.3, 1, -0.3), 0.22 * lift - 0.2 * wind),
        "head": ((-0.3, 1, 0.3), 0.4 * lift),
        "left arm": ((0, -0.2, 1), 1.65 * lift - 0.55),
        "left forearm": ((0, -0.3, 1), 0.9 * lift),
        "right arm": ((0, 0, -1), 0.85 * lift - 0.55),
        "right forearm": ((0.3, 1, 0), 0.25 + 0.3 * lift),
        "right thigh": ((-1, 0, -0.2), 0.3 * lift),
        "right shin": ((1, 0, 0), 1.2 * lift),
    }


def glb() -> bytes:
    data, views = bytearray(), list[dict[str, int]]()
    accessors: list[dict[str, Any]] = []

    def add(values: Array, kind: str, dtype: str = "<f4") -> int:
        values = np.ascontiguousarray(values, dtype).reshape(len(values), -1)
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": values.nbytes})
        data.extend(values.tobytes() + bytes(-values.nbytes % 4))
        bounds = {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        component = {"<f4": 5126, "<u2": 5123, "u1": 5121}[dtype]
        accessor = {"componentType": component, "count": len(values), "type": kind}
        accessors.append({"bufferView": len(accessors)} | accessor | bounds)
        return len(accessors) - 1

    names, (vertices, triangles) = list(JOINTS), skin()
    pulls = np.zeros((len(names), len(vertices)))
    np.add.at(pulls, [names.index(it[0]) for it in LIMBS], np.exp(-distances(vertices) / 0.014))
    joints = np.argsort(-pulls.T)[:, :4]
    weights = np.take_along_axis(pulls.T, joints, axis=1)
    attributes = {
        "POSITION": add(vertices, "VEC3"),
        "JOINTS_0": add(joints, "VEC4", "u1"),
        "WEIGHTS_0": add(weights / weights.sum(axis=1, keepdims=True), "VEC4"),
    }
    primitive = {"attributes": attributes, "indices": add(triangles.ravel(), "SCALAR", "<u2")}

    nodes: list[dict[str, Any]] = []
    unbind = np.tile(np.eye(4), (len(names), 1, 1))
    for index, (name, (parent, place)) in enumerate(JOINTS.items()):
        origin = JOINTS[parent][1] if parent else (0, 0, 0)
        nodes.append({"name": name, "translation": np.subtract(place, origin).tolist()})
        unbind[index, 3, :3] = np.negative(place)
        if parent:
            nodes[names.index(parent)].setdefault("children", []).append(index)

    times = np.linspace(0, SECONDS, round(25 * SECONDS) + 1)
    clock, samplers, channels = add(times, "SCALAR"), [], []
    for index, (name, (axis, angles)) in enumerate(dance(times).items()):
        turns = np.c_[np.outer(np.sin(angles / 2), axis) / np.linalg.norm(axis), np.cos(angles / 2)]
        samplers.append({"input": clock, "output": add(turns, "VEC4")})
        target = {"node": names.index(name), "path": "rotation"}
        channels.append({"sampler": index, "target": target})

    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, len(nodes)]}],
        "nodes": [*nodes, {"name": "figure", "mesh": 0, "skin": 0}],
        "meshes": [{"primitives": [primitive]}],
        "skins": [{"joints": list(range(len(names))), "inverseBindMatrices": add(unbind, "MAT4")}],
        "animations": [{"name": "twirl", "samplers": samplers, "channels": channels}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data)}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
    return head + text + struct.pack("<I4s", len(data), b"BIN") + data


if __name__ == "__main__":
    Path(__file__).with_name("figure.glb").write_bytes(glb())
