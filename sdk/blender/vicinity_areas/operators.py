"""The buttons."""

import tempfile
from collections.abc import Generator
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty

from . import fields, gltf, level, live, marks, neighbours, previews
from .command import Command
from .problem import Problem

# Yields each command that it has to wait for.
Steps = Generator[Command, None, None]


class _Job(bpy.types.Operator):
    """From a button, Blender stays usable while a command runs. From a script, the call waits."""

    def steps(self) -> Steps:
        raise NotImplementedError

    def say(self, kind: str, text: str) -> None:
        live.known.messages.append((kind, text))
        self.report({kind}, text)

    def execute(self, _context: Any) -> set[str]:
        self._begin()
        while (outcome := self._advance()) is None:
            pass
        return outcome

    def invoke(self, context: Any, _event: Any) -> set[str]:
        if bpy.app.background:
            return self.execute(context)
        self._begin()
        if outcome := self._advance():
            return outcome
        self._timer = context.window_manager.event_timer_add(0.05, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        if event.type != "TIMER" or not self._command.done or (outcome := self._advance()) is None:
            return {"PASS_THROUGH"}
        context.window_manager.event_timer_remove(self._timer)
        return outcome

    def cancel(self, context: Any) -> None:
        context.window_manager.event_timer_remove(self._timer)
        self._command.cancel()
        self._steps.close()
        live.known.busy = ""

    @classmethod
    def poll(cls, _context: Any) -> bool:
        return not live.known.busy

    def _begin(self) -> None:
        live.known.messages.clear()
        self._steps = self.steps()

    def _advance(self) -> set[str] | None:
        live.known.busy = ""
        try:
            self._command = next(self._steps)
            live.known.busy = self.bl_label
            return None
        except StopIteration:
            return {"FINISHED"}
        except Problem as error:
            self.say("ERROR", str(error))
            return {"CANCELLED"}
        finally:
            live.redraw()


def _export(target: Path) -> None:
    mode = bpy.context.object.mode if bpy.context.object else "OBJECT"
    with previews.set_aside():
        gltf.write(target)
    # The exporter leaves edit mode.
    if bpy.context.object and bpy.context.object.mode != mode:
        bpy.ops.object.mode_set(mode=mode)


class VICINITY_OT_send(_Job):
    """Export the level and import it into the world. Running games see what has changed"""

    bl_idname = "vicinity.send"
    bl_label = "Send to World"

    def steps(self) -> Steps:
        target = level.current()
        level.program()
        _export(target.gltf)
        yield (sending := Command(target.world, "import", "scene", target.gltf, f"--area={target.area}",
                                  f"--scene={target.scene.name}", *["--open=auto"] * target.refit))
        sending.result()
        for warning in sending.warnings:
            self.say("WARNING", warning)
        yield (asking := Command(target.world, "areas"))
        if stranded := neighbours.beyond(target.area, live.take_areas(asking)):
            self.say("WARNING", f"The level does not open as far out as {', '.join(stranded[:5])}. "
                                "Turn on Refit Trigger, and send it again.")
        bpy.context.window_manager.vicinity_watch = True
        self.say("INFO", f'Sent "{target.area}".')


class VICINITY_OT_preview(_Job):
    bl_idname = "vicinity.preview"
    bl_label = "Preview Areas"
    bl_options = {"UNDO"}
    __annotations__ = {
        "neighbours": BoolProperty(name="Neighbours", options={"SKIP_SAVE"},
                                   description="Also show the world's areas around this scene"),
    }

    @classmethod
    def description(cls, _context: Any, properties: Any) -> str:
        more = ", and the areas of the world around it" if properties.neighbours else ""
        return f"Show, in place, what the marks of this scene refer to{more}. Previews are never exported"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.mode == "OBJECT" and not live.known.busy

    def steps(self) -> Steps:
        scene = bpy.context.scene
        with tempfile.TemporaryDirectory() as folder:
            fetched: list[tuple[Path, str, Any]] = []
            if self.neighbours:
                yield from self._fetch(scene, Path(folder), fetched)
            if bpy.context.scene != scene or bpy.context.mode != "OBJECT":
                raise Problem("The scene or the mode has changed meanwhile. Ask for the previews again.")
            builder = previews.Builder(scene)
            builder.add_marks()
            for file, name, matrix in fetched:
                builder.add_file(file, name, matrix)
        for warning in builder.warnings:
            self.say("WARNING", warning)
        self.say("INFO", f"Previewing {builder.count} area{'' if builder.count == 1 else 's'}.")

    def _fetch(self, scene: Any, folder: Path, fetched: list[tuple[Path, str, Any]]) -> Steps:
        target = level.current()
        placed = (names[0] for mark, names in marks.area_names(target.scene, target.area).items()
                  if marks.local_scene(mark) == scene)
        name = target.area if scene == target.scene else next(placed, "")
        if not name:
            raise Problem(f'No mark of the level refers to the scene "{scene.name}", so it has no place.')
        yield (asking := Command(target.world, "areas"))
        areas = live.take_areas(asking)
        if name not in areas:
            raise Problem(f'The world has no area "{name}" yet. Send the level first.')
        near = neighbours.around(name, areas)
        if len(near) > neighbours.LIMIT:
            self.say("WARNING", f"Showing the nearest {neighbours.LIMIT} of {len(near)} neighbours.")
        for index, area in enumerate(near[:neighbours.LIMIT]):
            file = folder / f"{index}.glb"
            yield (exporting := Command(target.world, "export", "scene", "--", area["name"], file))
            exporting.result()
            fetched.append((file, area["name"], neighbours.placement(area, areas[name])))


class _Action(bpy.types.Operator):
    """A button that has nothing to wait for."""

    bl_options = {"UNDO"}

    def act(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        try:
            self.act(context)
        except Problem as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        live.redraw()
        return {"FINISHED"}


class VICINITY_OT_set_up(_Action):
    """Make this scene the outermost one of the level that this file sends"""

    bl_idname = "vicinity.set_up"
    bl_label = "Set Up Level"

    def act(self, context: Any) -> None:
        level.set_up(context.scene)


class VICINITY_OT_export(_Action):
    """Write the glTF without sending it, for a file that other marks or a recipe refer to"""

    bl_idname = "vicinity.export"
    bl_label = "Export Only"

    def act(self, _context: Any) -> None:
        target = level.current().gltf
        _export(target)
        self.report({"INFO"}, f"Wrote {target}.")


class VICINITY_OT_clear_previews(_Action):
    """Remove every preview"""

    bl_idname = "vicinity.clear_previews"
    bl_label = "Clear Previews"

    def act(self, _context: Any) -> None:
        previews.clear()


class VICINITY_OT_add_mark(_Action):
    """Add a mark at the 3D cursor"""

    bl_idname = "vicinity.add_mark"
    bl_label = "Add Mark"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.mode == "OBJECT")

    def act(self, context: Any) -> None:
        mark = bpy.data.objects.new("Area", None)
        mark.location = context.scene.cursor.location
        mark.empty_display_type = "ARROWS"
        mark[marks.AREA], mark[marks.OPEN] = "", fields.DEFAULT_RADIUS
        context.collection.objects.link(mark)
        for obj in context.selected_objects:
            obj.select_set(False)
        if mark.name in context.view_layer.objects:
            mark.select_set(True)
            context.view_layer.objects.active = mark


class VICINITY_OT_toggle_mark(_Action):
    """Make this empty a mark, or an ordinary empty again"""

    bl_idname = "vicinity.toggle_mark"
    bl_label = "Toggle Mark"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.object is not None and context.object.type == "EMPTY"

    def act(self, context: Any) -> None:
        if marks.is_mark(context.object):
            for key in marks.KEYS:
                context.object.pop(key, None)
        else:
            context.object[marks.AREA] = ""


CLASSES = (VICINITY_OT_send, VICINITY_OT_preview, VICINITY_OT_set_up, VICINITY_OT_export,
           VICINITY_OT_clear_previews, VICINITY_OT_add_mark, VICINITY_OT_toggle_mark)
