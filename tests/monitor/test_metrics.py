"""The daemon's metrics, against what was done to it."""

import dataclasses
import re
import resource
import time
from collections import Counter

import numpy
import pytest

import vicinity
from harness import (GROUND, KINDS, MIDDLE, RECIPE, Daemon, build_damaged_world, build_world, eventually,
                     fetch, promtool, records)
from support import ROOT, Site
from vicinity import Edit, EventType, Object, Streaming


def family(metrics: dict[str, float], name: str) -> dict[str, float]:
    """The series of a metric that are not 0, by the value of its label."""
    return {series.split('"')[1]: value for series, value in metrics.items()
            if series.startswith(name + "{") and value != 0}


def test_they_pass_promtool_and_no_use_adds_a_series(site: Site) -> None:
    daemon = Daemon(site)
    assert promtool("check", "metrics", text=fetch(daemon.url)) == ""
    series = daemon.metrics().keys()
    build_world(site)
    game = site.connect(name="ann", overlay="her save")
    game.add_viewer("her camera").move(MIDDLE)
    game.submit(Edit().put_object(Object("her cart", position=MIDDLE))).wait()
    game.settle()
    assert promtool("check", "metrics", text=fetch(daemon.url)) == ""
    assert daemon.metrics().keys() == series


def test_the_manual_lists_them_all(site: Site) -> None:
    served = set(re.findall(r"# TYPE (\w+)", fetch(Daemon(site).url)))
    manual = (ROOT / "docs/monitoring.md").read_text()
    assert set(re.findall(r"`((?:vicinity|process|exposer)_\w+)", manual)) == served


def test_loads_and_unloads_count_by_kind_as_a_game_saw_them(site: Site) -> None:
    daemon = Daemon(site)
    build_world(site)
    game = site.connect()
    viewer = game.add_viewer()
    events = []
    for x in (MIDDLE[0], 20_000):
        viewer.move((x, GROUND, MIDDLE[2]))
        events += game.settle()
    metrics = daemon.metrics()
    for name, types in (("sent_items_total", (EventType.LOAD, EventType.UPDATE)),
                        ("unloads_total", (EventType.UNLOAD,))):
        seen = Counter(event.kind.name.lower() for event in events if event.type in types)
        assert family(metrics, name) == seen and seen.keys() == set(KINDS)


def test_edits_count_by_what_they_change_and_failures_by_reason(site: Site) -> None:
    daemon = Daemon(site)
    build_world(site)
    game = site.connect(overlay="save")
    game.submit(Edit().write_heights(1, 1, [[2]]).write_heights(9, 9, [[2]]).remove_object("crate 0")).wait()
    game.submit(Edit().add_region(4, 0)).wait()
    game.submit(Edit().move_area("town", (0, 0, 0))).wait()
    with pytest.raises(vicinity.ConflictError):
        game.submit(Edit().expect_object("crate 1", 12345).remove_object("crate 1")).wait()
    for n in (1, 2, 3):
        game.move_object(f"crate {n}", (0, 0, n))
    game.flush().wait()

    metrics = daemon.metrics()
    assert family(metrics, "edits_total") == {"terrain": 2, "object": 1, "area": 1}
    assert family(metrics, "edit_failures_total") == {"conflict": 1}
    assert (metrics["edit_seconds_count"], metrics["received_moves_total"]) == (3, 3)


def test_imports_and_overlay_operations_count_but_dry_runs_do_not(site: Site) -> None:
    daemon = Daemon(site)
    build_world(site)
    (site.folder / "world.toml").write_text(RECIPE.replace("seed = 7", "seed = 8").replace("= 80", "= 70"))
    site.cli("apply", site.folder / "world.toml", "--dry-run")
    game = site.connect(overlay="save")
    game.submit(Edit().remove_object("crate 0")).wait()
    game.overlays.copy("save", "copy").wait()
    game.overlays.export_file("copy", site.folder / "saved").wait()
    game.overlays.discard("copy").wait()
    game.overlays.import_file("loaded", site.folder / "saved").wait()
    game.overlays.commit("loaded").wait()
    with pytest.raises(vicinity.NotFoundError):
        game.overlays.commit("none").wait()

    metrics = daemon.metrics()
    assert list(family(metrics, "operation_seconds_count").values()) == [1] * 8
    assert family(metrics, "operation_failures_total") == {"commit_overlay": 1}


def test_bakes_count_by_product_and_their_queue_empties(site: Site) -> None:
    daemon = Daemon(site)
    build_world(site)
    assert family(daemon.metrics(), "bake_seconds_count") == {"coarse_region": 4 + 1}

    game = site.connect(overlay="save")
    game.submit(Edit().write_heights(30, 30, [[GROUND + 50] * 4] * 4)).wait()
    game.add_viewer().move(MIDDLE)
    game.settle()
    eventually(lambda: daemon.metrics()["bake_queued_jobs"] == 0)
    metrics = daemon.metrics()
    bakes = family(metrics, "bake_seconds_count")
    # The edit is inside one region, which has two above it.
    assert (bakes["edited_region"], bakes["coarse_region"]) == (1, 5 + 2)
    planted = [batch for batch in game.batches if batch.instance_count]
    assert bakes["batch"] == metrics["batches_baked_total"] >= len(planted) > 0
    assert len(family(metrics, "bake_seconds_sum")) == 3 and metrics["bake_wait_seconds_count"] > 0


def test_the_stores_figures_agree_with_its_files(site: Site) -> None:
    daemon = Daemon(site)
    for seed in (1, 2):
        site.cli("generate", "--regions", "2x2", "--seed", seed)

    def agreeing() -> dict[str, float] | None:
        metrics = daemon.metrics()
        try:
            sizes = [file.stat().st_size for file in (site.world / "db").glob("*.sst")]
        except FileNotFoundError:
            return None
        totals = [sum(family(metrics, f"store_table_{unit}").values()) for unit in ("bytes", "files")]
        return metrics if totals == [sum(sizes), len(sizes)] and metrics["store_compactions_total"] else None

    # The second import leaves the first one's payloads unused, and a compaction drops them.
    metrics = eventually(agreeing)
    payloads = family(metrics, "store_table_bytes")["payloads"]
    assert metrics["store_written_bytes_total"] > 1.5 * payloads
    assert metrics["store_compaction_written_bytes_total"] >= payloads and metrics["store_flushes_total"] > 0
    assert not family(metrics, "store_errors_total") and metrics["store_missing_payloads_total"] == 0
    assert metrics["store_disk_free_bytes"] > 0 and metrics["store_stalled"] == 0

    game = site.connect()
    game.add_viewer().move(MIDDLE)
    game.settle()
    after = daemon.metrics()
    reads = after["store_read_seconds_count"] - metrics["store_read_seconds_count"]
    size = after["store_read_bytes_total"] - metrics["store_read_bytes_total"]
    assert reads == after["cache_misses_total"] and 0.9 * payloads < size < 2 * payloads
    game.submit(Edit().put_object(Object("heavy", persistent=bytes(50_000)))).wait()
    assert family(daemon.metrics(), "store_memtable_bytes")["records"] > 50_000


def test_damage_is_a_read_error_and_leaves_a_viewer_not_ready(site: Site) -> None:
    build_damaged_world(site)
    daemon = Daemon(site, "--log-format", "json")
    game = site.connect()
    before = time.monotonic()
    game.add_viewer().move(MIDDLE)
    game.settle()
    time.sleep(0.3)
    metrics = daemon.metrics()
    assert family(metrics, "store_errors_total").keys() == {"read"}
    assert family(metrics, "item_failures_total") == {"region": 1}
    assert metrics["not_ready_viewers"] == 1
    assert 0.3 <= metrics["longest_not_ready_seconds"] <= time.monotonic() - before

    game.settings = dataclasses.replace(game.settings, streaming=Streaming.PAUSED)
    game.poll()
    eventually(lambda: daemon.metrics()["longest_not_ready_seconds"] == 0)
    game.close()
    log = daemon.stop()
    error = records(log, "Store error")[0]
    assert (error["level"], error["access"]) == ("error", "read") and "is damaged" in error["error"]
    failure, = records(log, "Item failed")
    assert failure["item"] == "region 0/0/0" and "is damaged" in failure["error"]


def test_a_write_that_the_system_refuses_is_a_write_error(site: Site) -> None:
    daemon = Daemon(site, "--log-format", "json")
    site.cli("generate", "--regions", "2x2")
    game = site.connect(overlay="save")
    game.settle()
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (100_000, resource.RLIM_INFINITY))
    noise = numpy.random.default_rng(1).uniform(0, 100, (400, 400)).astype("<f4")
    with pytest.raises(vicinity.Error, match="too large"):
        game.submit(Edit().write_samples("height", 0, 0, noise)).wait()
    metrics = daemon.metrics()
    assert family(metrics, "store_errors_total")["write"] >= 1
    assert family(metrics, "edit_failures_total") == {"store": 1}
    game.close()
    log = daemon.stop()
    assert [(line["level"], line["reason"]) for line in records(log, "Edit failed")] == [("error", "store")]
    assert any("too large" in line["error"] for line in records(log, "Store error"))
