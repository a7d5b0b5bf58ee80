"""Imports a garment's results into Blender, as the manual tells an artist to."""

import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from numpy.testing import assert_allclose
from numpy.typing import NDArray

import shirt

DANCE = """
time = {{ dt = {dt}, frames = 30 }}
[[obstacle]]
name = "figure"
mesh = "{folder}/figure.glb"
up = "y"
[[cloth]]
name = "dress"
pattern = "{folder}/dress.json"
edge_length = 0.05
materials = {{ part = "skirt", material = "silk" }}
"""


def imported(path: Path) -> bpy.types.Object:
    """The one mesh of a file, in an empty scene that has the frame rate of the run."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = round(1 / shirt.DT)
    if path.suffix == ".obj":
        bpy.ops.wm.obj_import(filepath=str(path), import_vertex_groups=True)
    elif path.suffix == ".glb":
        bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    else:
        bpy.ops.wm.usd_import(filepath=str(path))
    (garment,) = (it for it in bpy.context.scene.objects if it.type == "MESH")
    return garment


def points_at(garment: bpy.types.Object, frame: int) -> NDArray[np.float64]:
    """In the axes of the world."""
    bpy.context.scene.frame_set(frame)
    posed = garment.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([posed.matrix_world @ vertex.co for vertex in posed.data.vertices])


def check_materials(garment: bpy.types.Object) -> None:
    areas = dict.fromkeys(shirt.MATERIALS, 0.0)
    for polygon in garment.data.polygons:
        areas[garment.material_slots[polygon.material_index].name] += polygon.area
        assert polygon.use_smooth or garment.data.has_custom_normals
    assert areas["red"] > 0
    assert_allclose(areas["red"], areas["blue"], 1e-2)
    red, blue = (bpy.data.materials[name].node_tree.nodes for name in shirt.MATERIALS)
    (shader,) = (node for node in red if node.type == "BSDF_PRINCIPLED")
    assert_allclose(shader.inputs["Base Color"].default_value[:3], [1, 0, 0])
    (texture,) = (node for node in blue if node.type == "TEX_IMAGE")
    assert_allclose(texture.image.pixels[:3], [0, 0, 1])
    (tiling,) = (node.inputs for node in blue if node.type == "MAPPING")
    assert_allclose(tiling["Scale"].default_value[:2], [4, 2])
    assert_allclose(tiling["Location"].default_value[:2], [0.25, 0.5])


def check_dance(folder: Path) -> None:
    """Our poses of a glTF figure are Blender's, and its dress arrives with its fabrics."""
    dance = Path(__file__).parents[2] / "examples/dance"
    (folder / "dance.toml").write_text(DANCE.format(folder=dance, dt=shirt.DT))
    command = [sys.argv[1], "run", f"{folder}/dance.toml", "--out", f"{folder}/dance"]
    subprocess.run([*command, "--format", "obj,usd"], check=True, capture_output=True)
    figure = imported(dance / "figure.glb")
    for frame in [0, 7, 19, 30]:
        lines = (folder / f"dance/figure_{frame:04}.obj").read_text().splitlines()
        ours = [[float(it) for it in line.split()[1:]] for line in lines if line.startswith("v ")]
        assert_allclose(ours, points_at(figure, frame), atol=1e-5)
    bpy.ops.wm.usd_import(filepath=str(folder / "dance/shot.usda"))
    dress = bpy.data.objects["dress"]
    assert {slot.name for slot in dress.material_slots} == {"cotton", "silk"}
    assert dress.data.uv_layers


def main(folder: Path) -> None:
    out = shirt.run(folder)
    garment = imported(out / f"shirt_{shirt.FRAMES:04}.obj")
    check_materials(garment)
    assert {group.name for group in garment.vertex_groups} == set(shirt.GROUPS)
    last = points_at(garment, 0)
    # The free corner has fallen as under backward Euler, in centimetres and along Blender's z.
    assert_allclose(last[8], [20, 20, -981 * shirt.DT**2 * 10], atol=1.0)

    for kind in ["PC2", "MDD"]:
        garment = imported(out / "shirt_0000.obj")
        cache = garment.modifiers.new("cache", "MESH_CACHE")
        cache.cache_format, cache.filepath = kind, str(out / f"shirt.{kind.lower()}")
        assert_allclose(points_at(garment, shirt.FRAMES), last, atol=1e-4)

    for name in ["shot.usda", "shot.glb"]:
        garment = imported(out / name)
        check_materials(garment)
        distances = np.linalg.norm(100 * points_at(garment, shirt.FRAMES)[:, None] - last, axis=2)
        assert distances.min(axis=1).max() < 1e-3, name
    check_dance(folder)
    print(f"Blender {bpy.app.version_string} plays OBJ, PC2, MDD, USD and glTF, with the materials")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
