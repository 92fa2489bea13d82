"""A program that was written against a release keeps working."""

import subprocess

import pytest

import interfaces
import specimen
from support import BUILD

pytestmark = pytest.mark.parametrize("release", interfaces.RELEASES, ids=lambda each: each.name)


def missing(frozen, present):
    assert len(frozen) > 50
    return sorted(frozen - present)


def listed(file):
    return set(file.read_text().splitlines())


def test_every_symbol_is_still_exported(release):
    assert missing(listed(release / "symbols.txt"), interfaces.symbols()) == []


def test_the_c_headers_have_only_grown(release):
    present = interfaces.layout(release, interfaces.HEADERS.values())
    assert missing(interfaces.layout(release, [release]), present) == []


def test_the_protocol_has_only_grown(release):
    frozen = interfaces.protocol((release / "protocol.bin").read_bytes())
    assert missing(frozen, interfaces.protocol(interfaces.descriptor())) == []


def test_options_json_fields_metrics_and_python_keep_their_names(release, site):
    specimen.thaw(release, site)
    assert missing(listed(release / "names.txt"), interfaces.names(site)) == []


def test_a_game_that_was_built_on_its_headers_plays(release, site):
    specimen.thaw(release, site)
    said = subprocess.check_output([BUILD / f"tests/frozen_client_{release.name}", site.world], text=True)
    # The objects are three of the file, a committed one, four of the scenes and the chest.
    assert said.splitlines() == ["2 areas, 9 objects", "height 5", "chest in town with gold", "ray 87.50"]
