"""Draws each mark's extents in the colour of its state: open as solid lines, close as dashed ones."""

from typing import Any

import bpy
import gpu
from gpu_extras.batch import batch_for_shader
from mathutils import Vector

from . import extents, live, marks
from .extents import Extent
from .problem import Problem

Color = tuple[float, float, float, float]

_YELLOW = (1.0, 0.8, 0.1, 1.0)
COLORS: dict[str, Color] = {
    "closed": (0.7, 0.7, 0.7, 1.0), "loading": _YELLOW, "unloading": _YELLOW, "open": (0.2, 0.9, 0.3, 1.0),
    "error": (1.0, 0.2, 0.2, 1.0), live.UNSENT: (0.3, 0.6, 1.0, 1.0),
}
_handlers: list[Any] = []


def _extents(mark: Any, areas: list[Any]) -> list[Extent | None]:
    """Open and close. Those that the importer chooses are known once the world has been asked."""
    own = [marks.open_extent(mark), marks.close_extent(mark)]
    sent = next((area for area in areas if area["state"] != live.UNSENT), None)
    return [extents.parse(sent[key], key) if extent is None and sent else extent
            for key, extent in zip(("open", "close"), own)]


def lines(objects: Any) -> dict[Color, list[Any]]:
    """The two ends of each line, in world space."""
    found: dict[Color, list[Any]] = {}
    areas_by_mark = live.areas_by_mark()
    for mark in marks.among(objects):
        areas = areas_by_mark.get(mark, [])
        try:
            shapes = _extents(mark, areas)
        except Problem:
            continue  # The panel says what is wrong.
        frame, points = marks.frame(mark), found.setdefault(COLORS[live.overall_state(areas)], [])
        for extent, dashed in zip(shapes, (False, True)):
            if extent is not None:
                points += [frame @ Vector(point) for point in extents.outline(extent, dashed)]
    return found


def _draw() -> None:
    if not bpy.context.space_data.overlay.show_overlays:
        return
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR" if bpy.app.version >= (4, 0)
                                     else "3D_POLYLINE_UNIFORM_COLOR")
    gpu.state.blend_set("ALPHA")
    for color, points in lines(bpy.context.visible_objects).items():
        shader.bind()
        shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        shader.uniform_float("lineWidth", 1.5 * bpy.context.preferences.system.pixel_size)
        shader.uniform_float("color", color)
        if points:
            batch_for_shader(shader, "LINES", {"pos": points}).draw(shader)
    gpu.state.blend_set("NONE")


def register() -> None:
    _handlers.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
