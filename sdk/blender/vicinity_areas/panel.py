"""The Vicinity tab of the 3D viewport's sidebar."""

import textwrap
from typing import Any

import bpy

from . import level, live, marks, previews

_STATE_ICONS = {"closed": "SEQUENCE_COLOR_09", "loading": "SEQUENCE_COLOR_03", "open": "SEQUENCE_COLOR_04",
                "unloading": "SEQUENCE_COLOR_03", "error": "SEQUENCE_COLOR_01"}
_MESSAGE_ICONS = {"INFO": "CHECKMARK", "WARNING": "ERROR", "ERROR": "CANCEL"}
_MAX_ROWS = 30


def _paragraph(layout: Any, context: Any, text: str, icon: str) -> None:
    """Labels do not wrap by themselves."""
    width = max(16, int(context.region.width / (context.preferences.system.ui_scale or 1) / 7) - 9)
    column = layout.column(align=True)
    for index, line in enumerate(textwrap.wrap(text, width)):
        column.label(text=line, icon="BLANK1" if index else icon)


def _list_areas(layout: Any, context: Any, areas: list[Any]) -> None:
    column = layout.column(align=True)
    for area in areas[:_MAX_ROWS]:
        icon = _STATE_ICONS.get(area["state"], "SEQUENCE_COLOR_05")
        # Blender 4.4 has renamed them.
        _paragraph(column, context, live.describe(area),
                   icon.replace("SEQUENCE", "STRIP") if bpy.app.version >= (4, 4) else icon)
        if area.get("error"):
            _paragraph(column, context, area["error"], "BLANK1")
    if len(areas) > _MAX_ROWS:
        column.label(text=f"and {len(areas) - _MAX_ROWS} more", icon="BLANK1")


class _Panel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Vicinity"


class VICINITY_PT_level(_Panel):
    bl_label = "Level"

    def draw(self, context: Any) -> None:
        layout, settings = self.layout, level.settings()
        if settings is None:
            layout.operator("vicinity.set_up")
        else:
            column = layout.column(align=True)
            for field in ("world", "scene", "area", "gltf"):
                column.prop(settings, field)
            layout.prop(settings, "refit")
            row = layout.row(align=True)
            row.scale_y = 1.4
            row.operator("vicinity.send", icon="PLAY")
            row.operator("vicinity.export", text="", icon="EXPORT")
        row = layout.row(align=True)
        row.operator("vicinity.preview", text="Preview")
        row.operator("vicinity.preview", text="Neighbours").neighbours = True
        if previews.exist():
            row.operator("vicinity.clear_previews", text="", icon="X")
        if live.known.busy:
            layout.label(text=live.known.busy + "...", icon="TIME")
        for kind, text in live.known.messages[:_MAX_ROWS]:
            _paragraph(layout, context, text, _MESSAGE_ICONS[kind])
        if len(live.known.messages) > _MAX_ROWS:
            layout.label(text="The Info editor has the rest.", icon="BLANK1")


class VICINITY_PT_mark(_Panel):
    bl_label = "Mark"

    def draw(self, context: Any) -> None:
        layout, obj = self.layout, context.object
        row = layout.row(align=True)
        row.operator("vicinity.add_mark", icon="ADD")
        if obj is None:
            return
        if obj.type == "EMPTY":
            row.operator("vicinity.toggle_mark", text="Unmark" if marks.is_mark(obj) else "Use as Mark")
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(obj, "vic_skip")
        if not marks.is_mark(obj):
            layout.prop(obj, "vic_type")
            layout.prop(obj, "vic_tags")
            return
        _list_areas(layout, context, live.areas_by_mark().get(obj, []))
        if problem := marks.problem(obj):
            _paragraph(layout, context, problem, "ERROR")
        _draw_source(layout.column(), obj)
        _draw_trigger(layout.column(), obj)
        _draw_stand_in(layout.column(), obj)


def _draw_scene(layout: Any, mark: Any, field: str, in_other_file: bool) -> None:
    if in_other_file:
        layout.prop(mark, field)
    else:
        layout.prop_search(mark, field, bpy.data, "scenes")


def _draw_source(layout: Any, mark: Any) -> None:
    layout.prop(mark, "vic_name")
    layout.prop(mark, "vic_file")
    _draw_scene(layout, mark, "vic_scene", bool(mark.vic_file))
    if marks.holds_content(mark):
        layout.label(text="Its children are the area.", icon="INFO")
    layout.prop(mark, "vic_groups")


def _draw_trigger(layout: Any, mark: Any) -> None:
    layout.prop(mark, "vic_shape")
    if mark.vic_shape != "AUTOMATIC":
        form = "box" if mark.vic_shape == "BOX" else "radius"
        layout.prop(mark, f"vic_open_{form}")
        layout.prop(mark, f"vic_close_{form}")


def _draw_stand_in(layout: Any, mark: Any) -> None:
    layout.column(heading="Stand-In").prop(mark, "vic_auto_stand_in")
    if not mark.vic_auto_stand_in:
        layout.prop(mark, "vic_stand_in")
        _draw_scene(layout, mark, "vic_stand_in_scene", bool(mark.vic_stand_in))
    if mark.vic_stand_in or mark.vic_stand_in_scene:
        layout.prop(mark, "vic_stand_in_distance")


class VICINITY_PT_world(_Panel):
    bl_label = "Running World"

    def draw(self, context: Any) -> None:
        self.layout.prop(context.window_manager, "vicinity_watch")
        if live.known.outage:
            _paragraph(self.layout, context, live.known.outage, "CANCEL")
        if (settings := level.settings()) and live.known.areas:
            ours = [area for name, area in live.known.areas.items()
                    if (name + "/").startswith(settings.area + "/")]
            _list_areas(self.layout, context, sorted(ours, key=lambda area: not area["error"]))


CLASSES = (VICINITY_PT_level, VICINITY_PT_mark, VICINITY_PT_world)
