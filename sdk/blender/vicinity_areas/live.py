"""What is known of the running world. It is not saved with the file."""

from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.props import BoolProperty

from . import level, marks
from .command import Command
from .problem import Problem

_REFRESH_SECONDS = 1.5
_CHECK_SECONDS = 0.1
# The state of a mark whose area the world does not have.
UNSENT = "not sent"
# A mark that is placed many times is drawn in the first of these that any of its areas has.
_PRECEDENCE = ("error", "loading", "unloading", "open", "closed", UNSENT)


@dataclass
class Known:
    # The entries of `vicinity areas --json` by name, or None if the world has not answered.
    areas: dict[str, Any] | None = None
    outage: str = ""
    # What the last button had to say, as Blender's report types and text.
    messages: list[tuple[str, str]] = field(default_factory=list)
    # The label of the button that is at work.
    busy: str = ""
    asking: Command | None = None


known = Known()


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


def take_areas(command: Command) -> dict[str, Any]:
    """Takes the answer to an `areas` command."""
    known.areas = None
    try:
        known.areas = {area["name"]: area for area in command.result()["areas"]}
    except Problem as error:
        known.outage = str(error)
        raise
    known.outage = ""
    return known.areas


def areas_by_mark() -> dict[Any, list[Any]]:
    """Each mark's entries. There are none until the world has answered."""
    settings, areas = level.settings(), known.areas
    if areas is None or settings is None or settings.scene is None:
        return {}
    return {mark: [areas.get(name, {"name": name, "state": UNSENT}) for name in names]
            for mark, names in marks.area_names(settings.scene, settings.area).items()}


def overall_state(areas: list[Any]) -> str:
    states = {area["state"] for area in areas}
    return next((state for state in _PRECEDENCE if state in states), UNSENT)


def describe(area: Any) -> str:
    return f"{area['name']}{' *' if area.get('modified') else ''}: {area['state']}"


def _stop_asking() -> None:
    if known.asking is not None:
        known.asking.cancel()
    known.asking = None


def tick() -> float:
    """Asks the world, or takes its answer. Returns the seconds until the next call."""
    if not bpy.context.window_manager.vicinity_watch:
        _stop_asking()
        return _REFRESH_SECONDS
    before = known.areas, known.outage
    try:
        if known.asking is None:
            known.asking = Command(level.current().world, "areas")
        elif known.asking.done:
            command, known.asking = known.asking, None
            take_areas(command)
    except Problem as error:
        known.areas, known.outage = None, str(error)
    if before != (known.areas, known.outage):
        redraw()
    return _REFRESH_SECONDS if known.asking is None else _CHECK_SECONDS


def _on_watch(manager: Any, _context: Any) -> None:
    if not manager.vicinity_watch:
        known.areas, known.outage = None, ""


def _forget(*_arguments: Any) -> None:
    _stop_asking()
    known.messages.clear()
    known.areas, known.outage = None, ""
    bpy.context.window_manager.vicinity_watch = False


def register() -> None:
    bpy.types.WindowManager.vicinity_watch = BoolProperty(
        name="Watch States", description="Keep asking the world for the state of each area", update=_on_watch)
    bpy.app.handlers.load_post.append(bpy.app.handlers.persistent(_forget))
    bpy.app.timers.register(tick, persistent=True)


def unregister() -> None:
    _forget()
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)
    bpy.app.handlers.load_post.remove(_forget)
    del bpy.types.WindowManager.vicinity_watch
