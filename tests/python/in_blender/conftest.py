"""Each test starts in an empty, saved .blend file, with the add-on turned on."""

import addon_utils
import bpy
import pytest


@pytest.fixture(autouse=True)
def blend(site):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(site.folder / "town.blend"))
    assert addon_utils.enable("vicinity_areas", default_set=True)
    bpy.context.scene.name = "Town"
    yield
    addon_utils.disable("vicinity_areas", default_set=True)
