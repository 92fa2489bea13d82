"""Reads and rewrites the JSON of a glTF or GLB file. Nothing here needs Blender."""

import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from .problem import Problem

# The custom property of a root node that belongs to another scene than the chosen one.
OTHER_SCENE = "vicinity_other_scene"
_HEADER = struct.Struct("<4sIII4s")


def copy_for_import(source: Path, scene: str | int, folder: Path) -> Path:
    """Writes a copy that has only this scene; "" is the default one.

    Blender imports the nodes of every scene, so those of the others are marked OTHER_SCENE.
    """
    try:
        data = source.read_bytes()
        binary = data.startswith(b"glTF")
        start, end = (_HEADER.size, _HEADER.size + _HEADER.unpack_from(data)[3]) if binary else (0, len(data))
        document = json.loads(data[start:end])
        _keep_scene(document, _find_scene(document, scene, source))
        for user in (*document.get("buffers", []), *document.get("images", [])):
            if not user.get("uri", "data:").startswith("data:"):
                user["uri"] = quote(str(source.resolve().parent / unquote(user["uri"])))
    except OSError as error:
        raise Problem(f"Cannot read {source}: {error.strerror}.") from None
    except (ValueError, TypeError, LookupError, AttributeError, struct.error):
        raise Problem(f"{source} is not a glTF file, or is damaged.") from None

    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    size = _HEADER.size + len(text) + len(data) - end
    copy = folder / ("scene.glb" if binary else "scene.gltf")
    copy.write_bytes((_HEADER.pack(b"glTF", 2, size, len(text), b"JSON") if binary else b"") + text
                     + data[end:])
    return copy


def _find_scene(document: Any, choice: str | int, source: Path) -> Any:
    scenes = document.get("scenes", [])
    names = [scene.get("name") for scene in scenes]
    if choice == "":
        choice = document.get("scene", 0)
    elif choice in names:
        choice = names.index(choice)
    if str(choice).isdecimal() and int(choice) < len(scenes):
        return scenes[int(choice)]
    raise Problem(f'{source} has no scene "{choice}".')


def _keep_scene(document: Any, scene: Any) -> None:
    nodes = document.get("nodes", [])
    wanted = set(scene.get("nodes", [])).union(*(node.get("children", []) for node in nodes))
    for index, node in enumerate(nodes):
        if index not in wanted:
            node["extras"] = {OTHER_SCENE: 1}
    document["scenes"], document["scene"] = [scene], 0
    document.pop("animations", None)
