"""Vicinity's add-on for Blender. docs/blender.md is the guide."""

import bpy

from . import fields, level, live, operators, panel, viewport
from .export_hook import glTF2ExportUserExtension  # noqa: F401 (Blender's glTF exporter looks for it here.)

bl_info = {
    "name": "Vicinity areas",
    "description": "Mark areas, see their extents and neighbours, and send the level to a running world",
    "version": (0, 1, 0),
    "blender": (3, 4, 0),
    "location": "3D Viewport > Sidebar > Vicinity",
    "category": "Import-Export",
}

_CLASSES = (*level.CLASSES, *operators.CLASSES, *panel.CLASSES)
_PARTS = (level, fields, live, viewport)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    for part in _PARTS:
        part.register()


def unregister() -> None:
    for part in reversed(_PARTS):
        part.unregister()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
