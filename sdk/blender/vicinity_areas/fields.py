"""The fields that the panel edits. They store nothing themselves, but get and set the custom properties."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, StringProperty

from . import extents, marks
from .extents import Extent
from .problem import Problem

PREFIX = "vic_"
DEFAULT_RADIUS = 10.0
_AUTOMATIC, _SPHERE, _BOX = range(3)
_Reader = Callable[[Any], Extent | None]


def _store(obj: Any, key: str, value: Any) -> None:
    # An existing property would convert the value to its own type.
    obj.pop(key, None)
    if value not in ("", None):
        obj[key] = value
    obj.update_tag()


def _get_text(obj: Any, key: str) -> str:
    value = obj.get(key, "")
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _text(key: str, name: str, description: str) -> Any:
    return StringProperty(name=name, description=description, get=lambda obj: _get_text(obj, key),
                          set=lambda obj, value: _store(obj, key, value))


def _path(key: str, name: str, description: str) -> Any:
    """The glTF is written beside the .blend, so a path relative to one is relative to the other."""
    def get(obj: Any) -> str:
        path = _get_text(obj, key)
        return path if not path or os.path.isabs(path) else "//" + path

    def set(obj: Any, path: str) -> None:
        if path.startswith("//"):
            path = path[2:]
        elif os.path.isabs(path) and bpy.data.filepath:
            path = os.path.relpath(path, Path(bpy.data.filepath).parent)
        _store(obj, key, path)

    # Blender 4.5 warns of "//" without this option, which earlier versions lack.
    options = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else {"SKIP_SAVE"}
    return StringProperty(name=name, description=description, subtype="FILE_PATH", options=options, get=get,
                          set=set)


def _read(obj: Any, reader: _Reader) -> Extent | None:
    try:
        return reader(obj)
    except Problem:
        return None


def _set_name(obj: Any, name: str) -> None:
    obj[marks.AREA] = name


def _get_shape(obj: Any) -> int:
    opening = _read(obj, marks.open_extent)
    return _AUTOMATIC if opening is None else _BOX if isinstance(opening, tuple) else _SPHERE


def _set_shape(obj: Any, shape: int) -> None:
    opening = _read(obj, marks.open_extent) or DEFAULT_RADIUS
    closing = _read(obj, marks.close_extent) if marks.CLOSE in obj else None
    for key, extent in ((marks.OPEN, opening), (marks.CLOSE, closing)):
        halves = None if extent is None or shape == _AUTOMATIC else extents.halves(extent)
        _store(obj, key, halves and (halves if shape == _BOX else max(halves)))


def _set_extent(obj: Any, key: str, extent: Extent) -> None:
    """Close never ends up smaller than open: it gives way."""
    _store(obj, key, extent)
    opening, closing = _read(obj, marks.open_extent), _read(obj, marks.close_extent)
    if opening is not None and closing is not None and marks.CLOSE in obj:
        _store(obj, marks.CLOSE, extents.at_least(closing, opening))


def _radius(key: str, reader: _Reader, name: str, description: str) -> Any:
    return FloatProperty(
        name=name, description=description, min=0.01, unit="LENGTH",
        get=lambda obj: extents.reach(_read(obj, reader) or 0.0),
        set=lambda obj, radius: _set_extent(obj, key, radius))


def _box(key: str, reader: _Reader, name: str, description: str) -> Any:
    return FloatVectorProperty(
        name=name, description=description + ", as half extents along the mark's axes", min=0.01,
        subtype="XYZ", unit="LENGTH",
        get=lambda obj: extents.swap_axes(extents.halves(_read(obj, reader) or 0.0)),
        set=lambda obj, halves: _set_extent(obj, key, extents.swap_axes(halves)))


def _get_distance(obj: Any) -> float:
    distance = obj.get(marks.STAND_IN_DISTANCE)
    return float(distance) if isinstance(distance, (int, float)) else 0.0


def _set_auto_stand_in(obj: Any, on: bool) -> None:
    _store(obj, marks.STAND_IN, "auto" if on else None)
    _store(obj, marks.STAND_IN_SCENE, None)


def _fields() -> dict[str, Any]:
    opens, closes = "A viewer opens the area within this", "The area closes beyond this"
    return {
        "name": StringProperty(name="Name", description="The area's name. Empty means the object's",
                               get=marks.given_name, set=_set_name),
        "file": _path(marks.FILE, "File", "The glTF that holds the area. Empty means this file"),
        "scene": _text(marks.SCENE, "Scene", "With no scene and no file, the area is the mark's children"),
        "shape": EnumProperty(name="Shape", get=_get_shape, set=_set_shape, items=[
            ("AUTOMATIC", "Automatic", "A sphere that the importer fits around the content", _AUTOMATIC),
            ("SPHERE", "Sphere", "A sphere around the mark", _SPHERE),
            ("BOX", "Box", "A box that turns with the mark", _BOX)]),
        "open_radius": _radius(marks.OPEN, marks.open_extent, "Open", opens),
        "close_radius": _radius(marks.CLOSE, marks.close_extent, "Close", closes),
        "open_box": _box(marks.OPEN, marks.open_extent, "Open", opens),
        "close_box": _box(marks.CLOSE, marks.close_extent, "Close", closes),
        "groups": _text(marks.GROUPS, "Groups", "Names with commas between. It opens only while all are on"),
        "auto_stand_in": BoolProperty(
            name="Automatic", description="Show a merged, simplified copy while the area is closed",
            get=lambda obj: obj.get(marks.STAND_IN) == "auto", set=_set_auto_stand_in),
        "stand_in": _path(marks.STAND_IN, "File", "The glTF to show while the area is closed"),
        "stand_in_scene": _text(marks.STAND_IN_SCENE, "Scene", "The scene that holds the stand-in"),
        "stand_in_distance": FloatProperty(
            name="Seen Up To", description="How far the stand-in shows. 0 leaves it to the importer", min=0,
            unit="LENGTH", get=_get_distance,
            set=lambda obj, distance: _store(obj, marks.STAND_IN_DISTANCE, distance or None)),
        "type": _text(marks.TYPE, "Type", "The type that the game sees"),
        "tags": _text(marks.TAGS, "Tags", "Names with commas between"),
        "skip": BoolProperty(
            name="Leave Out", description="Keep this object, but not its children, out of the world",
            get=lambda obj: bool(obj.get(marks.SKIP)),
            set=lambda obj, on: _store(obj, marks.SKIP, 1 if on else None)),
    }


def register() -> None:
    for name, field in _fields().items():
        setattr(bpy.types.Object, PREFIX + name, field)


def unregister() -> None:
    for name in _fields():
        delattr(bpy.types.Object, PREFIX + name)
