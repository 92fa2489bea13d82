"""Drives Blender's glTF exporter and importer."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy

from .problem import Problem


def _run(operator: Any, what: str, **options: Any) -> None:
    try:
        import numpy
    except ImportError:
        raise Problem(f"Blender's glTF add-on needs NumPy, which its Python ({sys.prefix}) lacks. On Debian, "
                      "install python3-numpy, and start Blender with /usr/bin first on PATH.") from None
    # Blender 3.4's importer uses an alias that NumPy 1.24 has dropped.
    vars(numpy).setdefault("bool", bool)
    try:
        known = operator.get_rna_type().properties.keys()
    except KeyError:
        raise Problem('Turn on the add-on "glTF 2.0 format" in the preferences.') from None
    try:
        outcome = operator(**{name: value for name, value in options.items() if name in known})
    except RuntimeError as error:
        lines = [line for line in str(error).splitlines() if line and not line.startswith("Location:")]
        raise Problem(f"Blender cannot {what}: {lines[-1].removeprefix('Error: ')}") from None
    if outcome != {"FINISHED"}:
        raise Problem(f"Blender cannot {what}. Its console has the cause.")


def write(target: Path) -> None:
    """Exports every scene. The file is replaced whole, so a watching recipe never sees half of it."""
    try:
        with tempfile.TemporaryDirectory(prefix=".vicinity-", dir=target.parent) as folder:
            written = Path(folder) / target.name
            _run(bpy.ops.export_scene.gltf, "export the level", filepath=str(written), export_format="GLB",
                 export_extras=True, export_lights=True, export_cameras=True, export_apply=True,
                 export_yup=True, export_current_frame=True, export_draco_mesh_compression_enable=False,
                 use_selection=False, use_visible=False, use_renderable=False, use_active_collection=False,
                 use_active_scene=False, will_save_settings=False)
            written.replace(target)
    except OSError as error:
        raise Problem(f"Cannot write {target}: {error.strerror}.") from None


def read(file: Path, shown_name: str) -> None:
    """Imports into the current scene."""
    _run(bpy.ops.import_scene.gltf, f"import {shown_name}", filepath=str(file), import_pack_images=True)
