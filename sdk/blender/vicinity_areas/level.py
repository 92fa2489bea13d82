"""Where a .blend file's level goes, and the add-on's preferences."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, PointerProperty, StringProperty

from .problem import Problem

# The settings hang on a hidden text. On a scene, they would be exported and copied with it.
_HOLDER = ".vicinity"
_PATH_OPTIONS = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


class VicinitySettings(bpy.types.PropertyGroup):
    __annotations__ = {
        "world": StringProperty(name="World", description="The world's folder", subtype="DIR_PATH",
                                options=_PATH_OPTIONS),
        "scene": PointerProperty(name="Scene", description="The outermost scene", type=bpy.types.Scene),
        "area": StringProperty(name="Area", description="The name of that scene's area in the world"),
        "gltf": StringProperty(name="glTF", description="The file to write, beside the .blend file"),
        "refit": BoolProperty(name="Refit Trigger",
                              description="Fit the level's own trigger around it again at each send"),
    }


class VicinityPreferences(bpy.types.AddonPreferences):
    bl_idname = __package__
    __annotations__ = {
        "program": StringProperty(name="Program", description="The vicinity program. Empty looks on PATH",
                                  subtype="FILE_PATH"),
    }

    def draw(self, _context: Any) -> None:
        self.layout.prop(self, "program")


CLASSES = (VicinitySettings, VicinityPreferences)


@dataclass(frozen=True)
class Level:
    """Settings that are complete."""

    world: Path
    scene: Any
    area: str
    gltf: Path
    refit: bool = False


def settings() -> Any:
    """None until set_up()."""
    holder = bpy.data.texts.get(_HOLDER)
    return holder and holder.vicinity


def folder() -> Path:
    if not bpy.data.filepath:
        raise Problem("Save the .blend file first: its glTF is written beside it.")
    return Path(bpy.data.filepath).parent


def set_up(scene: Any) -> None:
    """Makes the scene the level, under the name of the file."""
    stem = Path(bpy.data.filepath).stem
    taken = (folder() / f"{stem}.glb").exists()
    made = (bpy.data.texts.get(_HOLDER) or bpy.data.texts.new(_HOLDER)).vicinity
    made.scene = scene
    made.world = made.world or "//world"
    made.area = made.area or stem
    made.gltf = made.gltf or (f"{stem}.export.glb" if taken else f"{stem}.glb")


def current() -> Level:
    beside, given = folder(), settings()
    if given is None:
        raise Problem("Press Set Up Level first.")
    for field in ("world", "scene", "area"):
        if not getattr(given, field):
            raise Problem(f"The level has no {field}: fill it in.")
    if Path(given.gltf).name != given.gltf or not given.gltf.endswith(".glb"):
        raise Problem(f'The glTF must be a name that ends in .glb, with no folder, and not "{given.gltf}".')
    return Level(beside / bpy.path.abspath(given.world), given.scene, given.area, beside / given.gltf,
                 given.refit)


def program() -> str:
    addon = bpy.context.preferences.addons.get(__package__)
    chosen: str = addon.preferences.program if addon else ""
    found = shutil.which(os.path.expanduser(str(bpy.path.abspath(chosen))) if chosen else "vicinity")
    if found is None:
        cause = f"{chosen} is not a program" if chosen else "There is no vicinity program on PATH"
        raise Problem(f"{cause}. Give its path in the add-on's preferences.")
    return found


def register() -> None:
    bpy.types.Text.vicinity = PointerProperty(type=VicinitySettings)


def unregister() -> None:
    del bpy.types.Text.vicinity
