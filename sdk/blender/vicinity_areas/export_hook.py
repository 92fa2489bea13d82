"""Keeps previews out of a glTF that is written with File > Export."""

from typing import Any

import bpy

from . import previews


class glTF2ExportUserExtension:
    def gather_scene_hook(self, gltf_scene: Any, _blender_scene: Any, _settings: Any) -> None:
        names = {obj.name for obj in bpy.data.objects if previews.is_preview(obj)}
        gltf_scene.nodes[:] = [node for node in gltf_scene.nodes if node.name not in names]
