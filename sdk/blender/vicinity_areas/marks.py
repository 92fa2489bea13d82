"""Reads marks. A mark is an empty's custom properties, just as they are exported, and nothing else."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix

from . import extents
from .extents import Extent
from .problem import Problem

AREA = "vicinity_area"
FILE = "vicinity_file"
SCENE = "vicinity_scene"
OPEN = "vicinity_open"
CLOSE = "vicinity_close"
GROUPS = "vicinity_groups"
STAND_IN = "vicinity_stand_in"
STAND_IN_SCENE = "vicinity_stand_in_scene"
STAND_IN_DISTANCE = "vicinity_stand_in_distance"
KEYS = (AREA, FILE, SCENE, OPEN, CLOSE, GROUPS, STAND_IN, STAND_IN_SCENE, STAND_IN_DISTANCE)
# These are for any object.
SKIP = "vicinity_skip"
TYPE = "vicinity_type"
TAGS = "vicinity_tags"


def is_mark(obj: Any) -> bool:
    return obj is not None and obj.type == "EMPTY" and (obj.get(AREA) == "" or bool(obj.get(AREA)))


def among(objects: Any) -> list[Any]:
    """The marks that the importer will heed."""
    return [obj for obj in objects if is_mark(obj) and not obj.get(SKIP)]


def given_name(mark: Any) -> str:
    """The property may also be just a flag."""
    value = mark.get(AREA)
    return value if isinstance(value, str) else ""


def name(mark: Any) -> str:
    return given_name(mark) or str(mark.name)


def frame(mark: Any) -> Any:
    """Its place and rotation. Extents are never scaled."""
    location, rotation, _ = mark.matrix_world.decompose()
    return Matrix.Translation(location) @ rotation.to_matrix().to_4x4()


def open_extent(mark: Any) -> Extent | None:
    """None if the importer is to choose it."""
    if OPEN in mark:
        return extents.parse(mark[OPEN], OPEN)
    if CLOSE in mark:
        return extents.scaled(extents.parse(mark[CLOSE], CLOSE), 1 / extents.DEFAULT_CLOSE_FACTOR)
    return None


def close_extent(mark: Any) -> Extent | None:
    if CLOSE in mark:
        return extents.parse(mark[CLOSE], CLOSE)
    opening = open_extent(mark)
    return None if opening is None else extents.scaled(opening, extents.DEFAULT_CLOSE_FACTOR)


def holds_content(mark: Any) -> bool:
    """Whether its area is the objects beneath it."""
    return not mark.get(FILE) and mark.get(SCENE, "") == ""


def source_file(mark: Any, folder: Path) -> Path | None:
    """`folder` is that of the file that holds the mark."""
    return folder / str(mark[FILE]) if mark.get(FILE) else None


def local_scene(mark: Any) -> Any:
    """The scene of this file that it refers to, or None."""
    if mark.get(FILE) or holds_content(mark):
        return None
    choice, scenes = str(mark[SCENE]), bpy.data.scenes
    is_index = choice not in scenes and choice.isdecimal() and int(choice) < len(scenes)
    return scenes[int(choice)] if is_index else scenes.get(choice)


def problem(mark: Any) -> str | None:
    """What the importer will object to, as far as this file shows."""
    try:
        opening, closing = open_extent(mark), close_extent(mark)
    except Problem as error:
        return str(error)
    if isinstance(opening, tuple) != isinstance(closing, tuple):
        return "Open and close must both be a radius, or both a box."
    if opening is not None and closing is not None and extents.at_least(closing, opening) != closing:
        return "Close is smaller than open."
    if file := source_file(mark, Path(bpy.data.filepath).parent):
        return None if file.is_file() else f"There is no file {mark[FILE]}."
    if not holds_content(mark) and local_scene(mark) is None:
        return f'There is no scene "{mark[SCENE]}".'
    return None


def area_names(scene: Any, area: str) -> dict[Any, list[str]]:
    """The full names of each mark that the scene leads to, in this file: one for each time it is placed."""
    names = defaultdict(list)
    for mark, full_name in _walk(scene, area, [scene]):
        names[mark].append(full_name)
    return dict(names)


def _walk(scene: Any, area: str, chain: list[Any]) -> Iterator[tuple[Any, str]]:
    for mark in among(scene.objects):
        parts, above = [name(mark)], mark.parent
        while above is not None:
            if among([above]) and holds_content(above):
                parts.append(name(above))
            above = above.parent
        full_name = "/".join([area, *reversed(parts)])
        yield mark, full_name
        inner = local_scene(mark)
        if inner is not None and inner not in chain:
            yield from _walk(inner, full_name, [*chain, inner])
