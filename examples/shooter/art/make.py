"""Models the shooter's soldier, rifle, buggy and yard, and exports them to ../assets.

blender --background --python examples/shooter/art/make.py
"""

import math
import random
from pathlib import Path
from typing import Any, Optional

import bmesh
import bpy
import numpy
from mathutils import Euler, Vector

# Blender 3.4's exporter uses a name that NumPy has since dropped.
setattr(numpy, "bool", bool)

ASSETS = Path(__file__).resolve().parent.parent / "assets"
FRAMES_A_SECOND = 30

# Blender's axes: X is right, Y forwards and Z up.
Triple = tuple[float, float, float]


def start() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = FRAMES_A_SECOND


def export(name: str) -> None:
    bpy.ops.export_scene.gltf(filepath=str(ASSETS / name), export_extras=True, export_lights=True)


def paint(name: str, color: Triple, roughness: float = 0.8, metallic: float = 0.0, glow: float = 0.0) -> Any:
    material = bpy.data.materials.new(name)
    material.use_nodes = material.use_backface_culling = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = (*color, 1)
    inputs["Roughness"].default_value = roughness
    inputs["Metallic"].default_value = metallic
    inputs["Emission"].default_value = (*(channel * glow for channel in color), 1)
    return material


def masonry(name: str, color: Triple, across: int, up: int, stagger: float) -> Any:
    """A material of stones, of which `across` by `up` cover 4 m."""
    side, luck = 128, random.Random(name)
    shades = [luck.uniform(0.88, 1.06) for _ in range(across * up)]
    pixels: list[float] = []
    for y in range(side):
        row, height = divmod(y * up, side)
        for x in range(side):
            column, width = divmod(int(x * across + row % 2 * stagger * side), side)
            is_joint = width < across or height < up
            shade = (0.68 if is_joint else shades[row * across + column % across]) * luck.uniform(0.97, 1.03)
            pixels += [channel * shade for channel in color] + [1]
    image = bpy.data.images.new(name, side, side)
    image.pixels = pixels
    material = paint(name, (1, 1, 1), roughness=0.9)
    tree = material.node_tree
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    tree.links.new(texture.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    return material


def place(name: str, data: Any, at: Triple = (0, 0, 0), properties: Optional[dict[str, Any]] = None) -> Any:
    """Adds an object. Its custom properties are what the game makes components of."""
    thing = bpy.data.objects.new(name, data)
    thing.location = at
    for key, value in (properties or {}).items():
        thing[key] = value
    bpy.context.scene.collection.objects.link(thing)
    return thing


class Blocks:
    """A mesh that is built of bevelled boxes and of wheels."""

    def __init__(self, name: str) -> None:
        self.mesh = bpy.data.meshes.new(name)
        self.shape = bmesh.new()
        self.bones = self.shape.verts.layers.deform.new()
        self.coordinates = self.shape.loops.layers.uv.new()

    def box(self, at: Triple, size: Triple, material: Any, bevel: float = 0.03, bone: int = -1) -> "Blocks":
        before = set(self.shape.faces)
        corners = bmesh.ops.create_cube(self.shape, size=1)["verts"]
        bmesh.ops.scale(self.shape, vec=size, verts=corners)
        bmesh.ops.translate(self.shape, vec=at, verts=corners)
        if bevel > 0:
            edges = [edge for edge in self.shape.edges if edge.verts[0] in corners]
            bmesh.ops.bevel(self.shape, geom=edges, offset=min(bevel, min(size) / 3), affect="EDGES")
        return self.dress(before, material, bone)

    def wheel(self, at: Triple, radius: float, width: float, material: Any) -> "Blocks":
        before = set(self.shape.faces)
        size = {"radius1": radius, "radius2": radius, "depth": width}
        made = bmesh.ops.create_cone(self.shape, cap_ends=True, segments=14, **size)
        bmesh.ops.rotate(self.shape, matrix=Euler((0, math.pi / 2, 0)).to_matrix(), verts=made["verts"])
        bmesh.ops.translate(self.shape, vec=at, verts=made["verts"])
        return self.dress(before, material, -1)

    def dress(self, before: set[Any], material: Any, bone: int) -> "Blocks":
        if material.name not in self.mesh.materials:
            self.mesh.materials.append(material)
        self.shape.normal_update()
        for face in (face for face in self.shape.faces if face not in before):
            face.material_index = self.mesh.materials.find(material.name)
            leaning = [abs(part) for part in face.normal]
            facing = leaning.index(max(leaning))
            for loop in face.loops:
                loop[self.coordinates].uv = [loop.vert.co[axis] / 4 for axis in range(3) if axis != facing]
                if bone >= 0:
                    loop.vert[self.bones][bone] = 1.0
        return self

    def done(self) -> Any:
        self.shape.to_mesh(self.mesh)
        return self.mesh


# Each bone's parent, head and tail. The origin is the middle of the soldier's capsule.
BONES: dict[str, tuple[Optional[str], Triple, Triple]] = {
    "hips": (None, (0, 0, -0.15), (0, 0, 0)),
    "spine": ("hips", (0, 0, 0), (0, 0, 0.5)),
    "head": ("spine", (0, 0, 0.5), (0, 0, 0.9)),
    "arm.L": ("spine", (-0.38, 0, 0.4), (-0.38, 0, -0.2)),
    "arm.R": ("spine", (0.38, 0, 0.4), (0.38, 0, -0.2)),
    "grip": ("spine", (0.1, 0.42, 0.12), (0.1, 0.62, 0.12)),
    "thigh.L": ("hips", (-0.16, 0, -0.15), (-0.16, 0, -0.52)),
    "thigh.R": ("hips", (0.16, 0, -0.15), (0.16, 0, -0.52)),
    "shin.L": ("thigh.L", (-0.16, 0, -0.52), (-0.16, 0, -0.95)),
    "shin.R": ("thigh.R", (0.16, 0, -0.52), (0.16, 0, -0.95)),
}

# Degrees about the soldier's own axes, by bone. "lift" moves the hips.
Pose = dict[str, Triple]
AIMING: Pose = {"arm.L": (68, 0, -38), "arm.R": (52, 0, 30)}


def stride(ahead: str, behind: str, turn: float) -> list[Pose]:
    reach: Pose = {f"thigh.{ahead}": (45, 0, 0), f"shin.{ahead}": (-15, 0, 0), f"thigh.{behind}": (-35, 0, 0)}
    passing: Pose = {f"shin.{ahead}": (-10, 0, 0), f"thigh.{behind}": (25, 0, 0), f"shin.{behind}": (-95, 0, 0)}
    return [
        {**reach, f"shin.{behind}": (-45, 0, 0), "spine": (-8, 0, turn), "lift": (0, 0, 0.05)},
        {**passing, "spine": (-8, 0, 0), "lift": (0, 0, -0.02)},
    ]


FALLEN: Pose = {"hips": (88, 0, 0), "lift": (0, -0.3, -0.55), "arm.L": (0, 60, 0), "arm.R": (0, -75, 0)}
FALLEN["grip"] = (-85, 30, 0)
SEATED: Pose = {"thigh.L": (85, 0, 0), "thigh.R": (85, 0, 0), "shin.L": (-50, 0, 0), "shin.R": (-50, 0, 0)}

# Each clip's frames from one pose to the next, and its poses.
CLIPS: dict[str, tuple[int, list[Pose]]] = {
    "Idle": (30, [{}, {"spine": (3, 0, 0), "head": (0, 0, 12), "lift": (0, 0, -0.015)}, {}]),
    "Run": (4, stride("L", "R", 4) + stride("R", "L", -4) + stride("L", "R", 4)[:1]),
    "Recoil": (2, [{}, {"spine": (9, 0, -5), "grip": (8, 0, 0)}, {"spine": (3, 0, -2)}, {}]),
    "Throw": (4, [{}, {"arm.L": (200, 0, 0), "spine": (8, 0, 25)}, {"arm.L": (95, 0, 0), "spine": (-10, 0, -15)}, {}]),
    "Fall": (6, [{}, {"hips": (35, 0, 0), "lift": (0, -0.1, -0.1), "thigh.L": (30, 0, 0)}, FALLEN]),
    "Sit": (10, [SEATED, SEATED]),
}


def soldier() -> None:
    start()
    rig = place("Soldier", bpy.data.armatures.new("Skeleton"))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (parent, head, tail) in BONES.items():
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.parent = head, tail, rig.data.edit_bones.get(parent or "")
    bpy.ops.object.mode_set(mode="OBJECT")

    # The game multiplies these by the team's colour.
    armour, cloth = paint("armour", (1, 1, 1), 0.45), paint("cloth", (0.22, 0.22, 0.22))
    visor, blocks = paint("visor", (0.02, 0.02, 0.02), 0.15), Blocks("Body")
    parts: list[tuple[str, Triple, Triple, Any]] = [
        ("hips", (0, 0, -0.08), (0.52, 0.32, 0.24), cloth),
        ("spine", (0, 0, 0.26), (0.6, 0.4, 0.5), armour),
        ("spine", (0, -0.27, 0.26), (0.42, 0.2, 0.42), cloth),
        ("head", (0, 0, 0.73), (0.44, 0.46, 0.42), armour),
        ("head", (0, 0.19, 0.73), (0.36, 0.14, 0.16), visor),
    ]
    for side, x in [("L", -1), ("R", 1)]:
        parts += [
            (f"arm.{side}", (0.39 * x, 0, 0.37), (0.24, 0.26, 0.24), armour),
            (f"arm.{side}", (0.38 * x, 0, 0.02), (0.17, 0.18, 0.52), cloth),
            (f"thigh.{side}", (0.16 * x, 0, -0.35), (0.22, 0.25, 0.4), cloth),
            (f"shin.{side}", (0.16 * x, 0.01, -0.68), (0.24, 0.27, 0.34), armour),
            (f"shin.{side}", (0.16 * x, 0.06, -0.88), (0.24, 0.38, 0.14), cloth),
        ]
    for name, at, size, material in parts:
        blocks.box(at, size, material, 0.06, list(BONES).index(name))
    body = place("Body", blocks.mesh)
    for name in BONES:
        body.vertex_groups.new(name=name)
    blocks.done()
    body.parent = body.modifiers.new("Skin", "ARMATURE").object = rig

    rig.animation_data_create()
    for name, (frames, poses) in CLIPS.items():
        action = rig.animation_data.action = bpy.data.actions.new(name)
        for number, pose in enumerate(poses):
            set_key(rig, {**AIMING, **pose}, number * frames)
        rig.animation_data.nla_tracks.new().strips.new(name, 0, action)
        rig.animation_data.nla_tracks[-1].name = name
    rig.animation_data.action = None
    export("soldier.glb")


def set_key(rig: Any, pose: Pose, frame: int) -> None:
    for bone in rig.pose.bones:
        rest = bone.bone.matrix_local.to_quaternion()
        turn = Euler([math.radians(degrees) for degrees in pose.get(bone.name, (0, 0, 0))]).to_quaternion()
        bone.rotation_quaternion = rest.inverted() @ turn @ rest
        bone.keyframe_insert("rotation_quaternion", frame=frame)
        if bone.parent is None:
            bone.location = rest.inverted() @ Vector(pose.get("lift", (0, 0, 0)))
            bone.keyframe_insert("location", frame=frame)


def rifle() -> None:
    start()
    steel, blocks = paint("steel", (0.1, 0.11, 0.13), 0.4, 0.6), Blocks("Rifle")
    blocks.box((0, 0, 0.02), (0.11, 0.6, 0.16), steel).box((0, 0.42, 0.05), (0.06, 0.36, 0.06), steel, 0.015)
    blocks.box((0, 0.08, -0.12), (0.07, 0.12, 0.2), steel)
    place("Rifle", blocks.box((0, 0.05, 0.11), (0.05, 0.3, 0.03), paint("charge", (1, 0.7, 0.2), glow=1), 0).done())
    export("rifle.glb")


def buggy() -> None:
    start()
    yellow, dark = paint("yellow", (0.85, 0.52, 0.05), 0.35), paint("rubber", (0.03, 0.03, 0.035))
    lamp, blocks = paint("lamp", (1, 0.95, 0.8), glow=1), Blocks("Buggy")
    blocks.box((0, 0, -0.08), (1.5, 3.1, 0.45), yellow, 0.12).box((0, 1, 0.22), (1.3, 1, 0.25), yellow, 0.1)
    blocks.box((0, -0.2, 0.2), (0.9, 1.1, 0.15), dark).box((0, -0.75, 0.55), (0.9, 0.18, 0.8), dark, 0.06)
    for x in (-1, 1):
        blocks.box((0.45 * x, 1.52, 0.14), (0.3, 0.1, 0.16), lamp).box((0.6 * x, -1.1, 0.55), (0.1, 0.1, 0.9), dark)
        blocks.wheel((0.85 * x, 1.05, -0.15), 0.45, 0.36, dark).wheel((0.85 * x, -1.05, -0.15), 0.45, 0.36, dark)
    place("Buggy", blocks.box((0, -1.1, 1), (1.6, 0.4, 0.07), yellow).done())
    headlights = place("Headlights", light("SPOT", (1, 0.92, 0.7), 700, 18), (0, 1.6, 0.5))
    headlights.data.spot_size, headlights.data.spot_blend = math.radians(70), 0.5
    headlights.rotation_euler = (math.radians(80), 0, 0)
    export("buggy.glb")


def light(kind: str, color: Triple, watts: float, metres: float) -> Any:
    data = bpy.data.lights.new("light", kind)
    data.color, data.energy, data.use_custom_distance, data.cutoff_distance = color, watts, True, metres
    return data


# The middle and the size of each wall in one team's half. The other half is the same, turned round.
WALLS = [(24.5, 0, 1, 34), (0, -16.5, 48, 1), (16, 0, 1, 12), (8, -9, 8, 1), (9, 8, 3, 5), (5.5, -1.5, 1, 5)]
HEIGHT = 2.4


def yard() -> None:
    start()
    paving, bricks = masonry("paving", (0.56, 0.57, 0.55), 2, 2, 0), masonry("bricks", (0.74, 0.62, 0.52), 4, 8, 0.5)
    stone, iron = paint("stone", (0.17, 0.16, 0.16)), paint("iron", (0.05, 0.05, 0.06), 0.5)
    grass, leaves = paint("grass", (0.1, 0.17, 0.07), 1), paint("leaves", (0.08, 0.22, 0.08), 1)
    flat = '(color: "#ffffff", casts_shadow: false)'
    solid = "(shape: Cuboid(half_extents: (60, 1, 60)), layers: 1)"
    place("ground", Blocks("paving").box((0, 0, 0), (50, 34, 2), paving, 0).done(), (0, 0, -1), {"Collider": solid})
    bpy.data.objects["ground"]["Material"] = flat
    place("meadow", Blocks("meadow").box((0, 0, 0), (160, 160, 1), grass, 0).done(), (0, 0, -0.6), {"Material": flat})
    place("buggy", None, (0, 0, 0.6), {"prefab": "buggy"})

    walls = []
    for _, _, width, depth in WALLS:
        wall = Blocks("wall").box((0, 0, HEIGHT / 2 - 0.1), (width, depth, HEIGHT - 0.2), bricks, 0)
        walls.append(wall.box((0, 0, HEIGHT - 0.1), (width, depth, 0.2), stone, 0.06).done())
    bush = Blocks("tree").box((0, 0, 1), (0.5, 0.5, 2), iron).box((0, 0, 2.9), (3, 3, 2.4), leaves, 0.7).done()
    luck = random.Random(1)
    for side, team in [(1, (0.2, 0.45, 1.0)), (-1, (1.0, 0.25, 0.15))]:
        for (x, y, _, _), mesh in zip(WALLS, walls):
            place("wall", mesh, (x * side, y * side, 0), {"collider": "convex", "Collider.layers": 1})
        lamps = [(24.5, -8, team), (24.5, 8, team), (16, 0, team), (8, -9, (1, 0.7, 0.4)), (9, 8, (1, 0.7, 0.4))]
        for x, y, color in lamps:
            post = Blocks("lamp").box((0, 0, 0.7), (0.14, 0.14, 1.4), iron)
            post.box((0, 0, 1.6), (0.5, 0.5, 0.45), paint("glass", color, glow=1), 0.1)
            lamp = place("lamp", post.done(), (x * side, y * side, HEIGHT))
            place("light", light("POINT", color, 1200, 11), (0, 0, 1.8)).parent = lamp
        spots = [(float(x), luck.uniform(20, 24)) for x in range(-27, 30, 6)]
        for x, y in spots + [(luck.uniform(28, 32), float(y)) for y in range(-15, 18, 6)]:
            tree = place("tree", bush, (x * side, y * side, -0.1))
            tree.rotation_euler.z, tree.scale = luck.uniform(0, 2), [luck.uniform(0.8, 1.3)] * 3
    export("yard.glb")


if __name__ == "__main__":
    soldier()
    rifle()
    buggy()
    yard()
