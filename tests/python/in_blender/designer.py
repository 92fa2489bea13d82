"""What a designer does in Blender. Positions are in Blender's axes, with Z up."""

import json
import math
import struct

import bpy

from vicinity_areas import live


def go_to(scene):
    bpy.context.window.scene = bpy.data.scenes.get(scene) or bpy.data.scenes.new(scene)


def add_cube(name, at, parent=None):
    bpy.ops.mesh.primitive_cube_add(size=1, location=at)
    bpy.context.object.name, bpy.context.object.parent = name, parent
    return bpy.context.object


def add_mark(name, at, **fields):
    """Presses Add Mark, and fills in the panel."""
    bpy.context.scene.cursor.location = at
    bpy.ops.vicinity.add_mark()
    for field, value in {"name": name, **fields}.items():
        setattr(bpy.context.object, "vic_" + field, value)
    return bpy.context.object


def build_town():
    """A town with a turned house, whose cellar is the objects beneath a mark. Returns the house's mark."""
    go_to("House")
    add_cube("Table", (2, 0, 0)).vic_type = "furniture"
    bpy.ops.object.light_add(type="POINT", location=(0, 0, 2))
    bpy.context.object.name = "Lamp"
    cellar = add_mark("cellar", (0, 0, -3), open_radius=2, close_radius=2.5)
    add_cube("Barrel", (1, 0, 0), parent=cellar)["litres"] = 40
    go_to("Town")
    add_cube("Well", (3, 4, 0))
    bpy.ops.object.camera_add(location=(0, -20, 5))
    house = add_mark("house", (20, 10, 0), scene="House", shape="BOX", open_box=(12, 4, 6),
                     auto_stand_in=True, stand_in_distance=200)
    house.rotation_euler.z = math.pi / 2
    bpy.ops.vicinity.set_up()
    return house


def previewed():
    """The mesh instances that the viewport shows, each as the name of its object and its place."""
    return sorted((each.object.name.removeprefix("Preview: ").split(".")[0],
                   tuple(round(x, 3) for x in each.matrix_world.translation))
                  for each in bpy.context.evaluated_depsgraph_get().object_instances
                  if each.is_instance and each.object.type == "MESH")


def said(kind):
    return [text for each, text in live.known.messages if each == kind]


def read_glb(file):
    data = file.read_bytes()
    return json.loads(data[20:20 + struct.unpack_from("<I", data, 12)[0]])
