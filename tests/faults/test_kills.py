"""A few rounds of scripts/soak."""

import os

import pytest

from rig import Service
from soak import PowerCut, Soak


def test_kills_and_power_cuts_lose_nothing_that_was_acknowledged(site):
    soak = Soak(site)
    for seed in range(6):
        soak.round(seed)
    soak.finish()
    assert soak.tally["rounds"] == 6 and soak.tally["edits"] > 6


def test_the_soak_notices_a_disk_that_ignores_syncs(site):
    soak = Soak(site)
    cut = PowerCut(site)
    service = Service(site, env=cut.environment)
    log = max(cut.database.glob("*.log"))
    for _ in range(2):
        spared = log.stat().st_size
        soak.player.edit()
        soak.player.finish()
    service.kill()
    assert f"file {log.stat().st_ino} {log.stat().st_size}" in cut.log.read_text()
    os.truncate(log, spared)
    Service(site)
    with pytest.raises(AssertionError, match="save is at edit 2"):
        soak.verify({"terrain": [0], "objects": [0]})
    soak.player.client.close()
    soak.designer.client.close()
