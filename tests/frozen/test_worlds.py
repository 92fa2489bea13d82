"""All that a release stored opens whole."""

import json

import pytest

import specimen
from interfaces import RELEASES
from rig import ask, other_world


@pytest.fixture(params=RELEASES, ids=lambda each: each.name)
def release(request, site):
    specimen.thaw(request.param, site)
    return request.param


def cut_to(found, frozen):
    """Without the fields that have been added since."""
    if isinstance(found, dict) and isinstance(frozen, dict):
        return {name: cut_to(found[name], frozen[name]) for name in frozen if name in found}
    if isinstance(found, list) and isinstance(frozen, list) and len(found) == len(frozen):
        return list(map(cut_to, found, frozen))
    return found


def check(release, world, overlays=("base", "save"), **options):
    for overlay in overlays:
        frozen = json.loads((release / f"{overlay}.json").read_text())
        found = specimen.findings(world, overlay, **options)
        kinds = {name.split()[0] for name in frozen}
        assert kinds == {"region", "area", "object", "stand-in", "instance", "asset"}
        assert found.keys() == frozen.keys() and cut_to(found, frozen) == frozen
    assert ask("-w", world, "check")["ok"]


def test_a_world_opens_whole_and_takes_a_commit(release, site):
    check(release, site.world)
    with site.connect(overlay="last") as game:
        game.add_viewer().move((64, 20, 64))
        game.settle()
        assert [game.ground(x, z).height for x, z in ((64, 64), (41, 40), (96, 64))] == [99, 26, 22]
    site.cli("overlay", "commit", "save")
    assert site.cli("check")["ok"]


def test_saves_load_on_their_pack(release, site):
    check(release, other_world(site, "saves"), base=site.folder / "pack")


def test_a_backup_restores(release, site):
    ask("-w", other_world(site, "restored"), "restore", site.folder / "backup")
    check(release, site.folder / "restored")


def test_an_exported_overlay_imports(release, site):
    site.cli("overlay", "discard", "save")
    site.cli("overlay", "import", "save", site.folder / "overlay")
    check(release, site.world, ["save"])


def places(findings):
    fields = ("position", "orientation", "type", "radius", "dependencies", "area")
    return {name: [value[field] for field in fields] if name.startswith("object") else value
            for name, value in findings.items() if name.startswith(("object", "instance"))}


def test_a_recipe_gives_the_same_objects_and_instances(release, site):
    ask("-w", other_world(site, "rebuilt"), "apply", site.folder / "sources/world.toml")
    found = specimen.findings(site.folder / "rebuilt", "base")
    frozen = json.loads((release / "base.json").read_text())
    # An importer may come to make other assets. The two that are named were committed.
    del frozen["object sign"], frozen["instance 1"]
    assert places(found) == places(frozen)
