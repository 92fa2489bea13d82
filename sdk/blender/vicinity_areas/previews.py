"""Shows other areas in place. A preview is an empty that instances a collection which no scene holds."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from . import gltf, gltf_file, marks
from .problem import Problem

# The custom property of all data that is made here.
PREVIEW = "vicinity_preview"
_PREFIX = "Preview: "
# In an order in which each is used only by those before it.
_DATA = ("objects", "collections", "meshes", "armatures", "lights", "cameras", "materials", "node_groups",
         "images")
# The file of a scene, or None for this one, and its name or index.
_Source = tuple[Path | None, str | int]


def is_preview(block: Any) -> bool:
    return PREVIEW in block


def exist() -> bool:
    return any(map(is_preview, bpy.data.collections))


def _shown() -> list[tuple[Any, Any]]:
    """Each scene's collection, and its collection of previews. The designer's own work moves out of that."""
    pairs = [(scene.collection, child) for scene in bpy.data.scenes for child in scene.collection.children
             if is_preview(child)]
    for outer, shown in pairs:
        for source, target in ((shown.objects, outer.objects), (shown.children, outer.children)):
            for block in [block for block in source if not is_preview(block)]:
                if block.name not in target:
                    target.link(block)
                source.unlink(block)
    return pairs


def clear() -> None:
    """Removes every preview. A mesh or material that the designer has taken from one stays."""
    for outer, shown in _shown():
        outer.children.unlink(shown)
    for kind in _DATA:
        ours = [block for block in getattr(bpy.data, kind) if is_preview(block)]
        bpy.data.batch_remove([b for b in ours if kind in ("objects", "collections") or b.users == 0])


@contextlib.contextmanager
def set_aside() -> Iterator[None]:
    """Takes the previews out of every scene for a while."""
    pairs = _shown()
    for outer, shown in pairs:
        outer.children.unlink(shown)
    try:
        yield
    finally:
        for outer, shown in pairs:
            outer.children.link(shown)


def _new_collection(name: str) -> Any:
    collection = bpy.data.collections.new(_PREFIX + name)
    collection[PREVIEW] = 1
    return collection


def _instance(content: Any, name: str, matrix: Any, into: Any) -> Any:
    empty = bpy.data.objects.new(_PREFIX + name, None)
    empty[PREVIEW] = 1
    empty.instance_type, empty.instance_collection = "COLLECTION", content
    empty.matrix_world = matrix
    empty.empty_display_size = 0.01
    empty.hide_select = True
    into.objects.link(empty)
    return empty


def _is_of_other_scene(obj: Any) -> bool:
    return obj is not None and (gltf_file.OTHER_SCENE in obj or _is_of_other_scene(obj.parent))


def _import(file: Path, scene: str | int) -> list[Any]:
    """The objects of a glTF scene, in no collection. The selection stays as it was."""
    layer = bpy.context.view_layer
    selected, active = list(layer.objects.selected), layer.objects.active
    collection = layer.active_layer_collection
    before = {block for kind in _DATA for block in getattr(bpy.data, kind)}
    try:
        with tempfile.TemporaryDirectory() as folder:
            gltf.read(gltf_file.copy_for_import(file, scene, Path(folder)), file.name)
    finally:
        bpy.context.view_layer.update()
        made = [block for kind in _DATA for block in getattr(bpy.data, kind) if block not in before]
        objects = [block for block in made if isinstance(block, bpy.types.Object)]
        for obj in objects:
            if marks.is_mark(obj):
                obj[marks.AREA] = marks.name(obj)
            for holder in obj.users_collection:
                holder.objects.unlink(obj)
        for block in made:
            block[PREVIEW] = 1
            # Names are ids in the world, so they are left free for the designer.
            block.name = _PREFIX + block.name
        layer.active_layer_collection, layer.objects.active = collection, active
        for obj in selected:
            obj.select_set(True)
    kept = [obj for obj in objects if not _is_of_other_scene(obj)]
    bpy.data.batch_remove(list(set(objects) - set(kept)))
    return kept


class Builder:
    """Replaces the previews with those of one scene. What cannot be shown is named in `warnings`."""

    def __init__(self, scene: Any) -> None:
        clear()
        self.warnings: list[str] = []
        self.count = 0
        self._scene = scene
        self._contents: dict[_Source, Any] = {}
        self._shown = _new_collection("areas")
        scene.collection.children.link(self._shown)

    def add_marks(self) -> None:
        """What each mark refers to, and what the marks in that refer to. These follow their marks."""
        for mark in marks.among(self._scene.objects):
            if empty := self._add_mark(mark, None, self._shown, [(None, self._scene.name)]):
                empty.constraints.new("COPY_TRANSFORMS").target = mark
                self.count += 1

    def add_file(self, file: Path, name: str, matrix: Any) -> None:
        """The default scene of a file, without what its marks refer to."""
        content = _new_collection(name)
        for obj in _import(file, ""):
            content.objects.link(obj)
        _instance(content, name, matrix, self._shown)
        self.count += 1

    def _add_mark(self, mark: Any, holder: Path | None, into: Any, chain: list[_Source]) -> Any:
        if marks.holds_content(mark):
            return None
        try:
            content = self._content(self._source(mark, holder), chain)
        except Problem as error:
            self.warnings.append(f"{marks.name(mark)}: {error}")
            return None
        return _instance(content, marks.name(mark), mark.matrix_world, into)

    @staticmethod
    def _source(mark: Any, holder: Path | None) -> _Source:
        file = marks.source_file(mark, (holder or Path(bpy.data.filepath)).parent) or holder
        if file is not None:
            return file.resolve(), mark.get(marks.SCENE, "")
        if (scene := marks.local_scene(mark)) is None:
            raise Problem(f'There is no scene "{mark[marks.SCENE]}".')
        return None, scene.name

    def _content(self, source: _Source, chain: list[_Source]) -> Any:
        if source in chain:
            names = (f"{file.name if file else ''} {scene}".strip()
                     for file, scene in (*chain[chain.index(source):], source))
            raise Problem(f"The marks go round in a circle: {' -> '.join(names)}.")
        if source not in self._contents:
            file, scene = source
            if file is None:
                for layer in bpy.data.scenes[scene].view_layers:
                    layer.update()
            objects = list(bpy.data.scenes[scene].objects) if file is None else _import(file, scene)
            content = self._contents[source] = _new_collection(file.stem if file else str(scene))
            for obj in objects:
                content.objects.link(obj)
            for mark in marks.among(objects):
                self._add_mark(mark, file, content, [*chain, source])
        return self._contents[source]
