"""A real Prometheus, with the shipped configuration, watches a daemon under load."""

import json
import math
import re
import shutil
import time
import urllib.error
import urllib.parse
from typing import Any

import pytest

import vicinity
from harness import GROUND, KINDS, MIDDLE, MONITORING, Daemon, build_world, eventually, fetch, start, tool
from support import Site
from vicinity import Edit, Instance, Object, Settings, Vec3, ViewerSettings

ROUNDS = 6


class Prometheus:
    def __init__(self, site: Site, target: str) -> None:
        folder = site.folder / "prometheus"
        folder.mkdir()
        shutil.copy(MONITORING / "alerts.yml", folder)
        sample = (MONITORING / "prometheus.yml").read_text()
        (folder / "prometheus.yml").write_text(
            sample.replace("127.0.0.1:9464", target).replace("interval: 5s", "interval: 500ms"))
        log = folder / "log"
        with log.open("w") as errors:
            process = start(site, [tool("prometheus"), "--config.file", folder / "prometheus.yml",
                                   "--storage.tsdb.path", folder / "data",
                                   "--web.listen-address", "127.0.0.1:0"], stderr=errors)

        def address() -> str | None:
            text = log.read_text()
            assert process.poll() is None, text
            found = re.search(r'"Listening on".* address=(127\.0\.0\.1:\d+)', text)
            return found[1] if found and "Server is ready" in text else None

        self._address = eventually(address)

    def get(self, path: str, **parameters: Any) -> Any:
        url = f"http://{self._address}/api/v1/{path}?{urllib.parse.urlencode(parameters)}"
        try:
            answer = json.loads(fetch(url))
        except urllib.error.HTTPError as error:
            pytest.fail(f"{parameters}: {error.read().decode()}")
        assert answer["status"] == "success" and not answer.get("warnings"), answer
        return answer["data"]

    def query(self, expression: str) -> dict[str, float]:
        """By the values of the labels that are the daemon's own."""
        return {",".join(value for label, value in series["metric"].items()
                         if label not in ("__name__", "job", "instance")): float(series["value"][1])
                for series in self.get("query", query=expression)["result"]}

    def await_scrape(self) -> None:
        now = time.time()
        eventually(lambda: self.query(f"timestamp(up) > {now} and up == 1"))

    def alerts(self) -> dict[str, str]:
        return {alert["labels"]["alertname"]: alert["state"] for alert in self.get("alerts")["alerts"]}


def play(site: Site) -> tuple[vicinity.World, vicinity.World]:
    """Returns two clients, which are settled. The second is over budget."""
    game = site.connect(overlay="save", viewer=ViewerSettings(distance=1))
    player = game.add_viewer("player")
    for n in range(ROUNDS):
        player.move((MIDDLE[0] + (2000 if n % 2 == 0 else 0), GROUND, MIDDLE[2]))
        game.submit(Edit().write_heights(100 + n, 100, [[30]])).wait()
        game.submit(Edit().put_object(Object(f"cart {n}", position=MIDDLE))).wait()
        game.submit(Edit().put_instances("pine", [Instance(n + 1, Vec3(90 + n, GROUND, 90))])).wait()
        game.settle()
    game.submit(Edit().move_area("town/inn", (130, GROUND, 130))).wait()
    game.move_object("crate 1", (125, GROUND, 125))
    game.flush().wait()
    with pytest.raises(vicinity.NotFoundError):
        game.submit(Edit().remove_object("nothing")).wait()
    game.overlays.commit("save").wait()

    cramped = site.connect(settings=Settings(object_slots=8), viewer=ViewerSettings(required_radius=0))
    cramped.add_viewer().move((128, GROUND, 20))
    for client in (game, cramped):
        client.settle()
    assert cramped.stats.over_budget and not game.stats.over_budget
    return game, cramped


def expand(expression: str, target: str) -> str:
    """As Grafana would. Any other variable is left to be a syntax error."""
    return (expression.replace("$instance", target.replace(".", r"\\."))
            .replace("$__rate_interval", "5m").replace("$__range", "30m"))


def run_dashboard(prometheus: Prometheus, target: str, since: float) -> dict[str, dict[str, float]]:
    """The last value of each line of each panel, by their titles."""
    dashboard = json.loads((MONITORING / "dashboard.json").read_text())
    variable = re.fullmatch(r"label_values\((\w+), (\w+)\)", dashboard["templating"]["list"][1]["query"])
    assert variable and prometheus.get(f"label/{variable[2]}/values", **{"match[]": variable[1]}) == [target]

    now = round(time.time(), 3)
    window = {"start": now - math.ceil(now - since), "end": now, "step": 1}
    shown: dict[str, dict[str, float]] = {}
    for panel in dashboard["panels"]:
        for query in panel.get("targets", []):
            expression = expand(query["expr"], target)
            answer = (prometheus.get("query", query=expression) if query.get("instant")
                      else prometheus.get("query_range", query=expression, **window))
            legend = query["legendFormat"].replace("{{", "{").replace("}}", "}")
            lines = {legend.format(**each["metric"]): float(each.get("values", [each.get("value")])[-1][1])
                     for each in answer["result"]}
            assert len(lines) == len(answer["result"]), f"Lines of {panel['title']} share a name."
            assert any(map(math.isfinite, lines.values())), f"{panel['title']} has no data: {expression}"
            shown.setdefault(panel["title"], {}).update(lines)
    return shown


def test_the_dashboard_and_the_alerts_show_what_a_load_did(site: Site) -> None:
    daemon = Daemon(site)
    target = urllib.parse.urlsplit(daemon.url).netloc
    prometheus = Prometheus(site, target)
    prometheus.await_scrape()
    since = time.time()
    assert [each["scrapeUrl"] for each in prometheus.get("targets")["activeTargets"]] == [daemon.url]
    assert not prometheus.alerts()

    build_world(site)
    clients = play(site)
    prometheus.await_scrape()
    shown = run_dashboard(prometheus, target, since)

    assert shown["Clients"] == {"Clients": 2} and shown["Viewers"] == {"Viewers": 2}
    assert shown["Over budget"] == {"Over budget": 1} and shown["Store errors"] == {"Store errors": 0}
    assert shown["Waiting items"]["unplaced"] == clients[1].stats.unplaced
    for kind in KINDS:
        held = sum(getattr(client.stats, "resident_batches" if kind == "batch" else f"resident_{kind}s")
                   for client in clients)
        assert shown["Resident items"][kind] == held > 0
        assert shown["Loads and unloads"][f"{kind} loads"] > 0
        assert kind == "asset" or shown["Need to resident, 99th percentile"][kind] >= 0
    assert shown["Fullest pool"]["object slots"] == clients[1].stats.resident_objects / 8
    assert all(rate > 0 for rate in shown["Bakes"].values()) and len(shown["Bakes"]) == 3
    assert {name for name, count in shown["Imports and commits"].items() if count > 0} == {
        "import_terrain", "import_objects", "import_areas", "import_population", "commit_overlay"}
    assert shown["Edits"]["terrain"] == pytest.approx(ROUNDS * shown["Edits"]["area"])
    assert prometheus.query("vicinity_edits_total") == {
        "terrain": ROUNDS, "object": ROUNDS, "instance": ROUNDS, "area": 1}
    assert prometheus.query("vicinity_edit_failures_total > 0") == {"refused": 1}

    # A rule on a metric that does not exist would be silent for ever.
    group, = prometheus.get("rules")["groups"]
    for rule in group["rules"]:
        assert rule["health"] == "ok"
        for name in re.findall(r"vicinity_\w+", rule["query"]):
            assert prometheus.get("query", query=name)["result"], name
    eventually(lambda: "VicinityOverBudget" in prometheus.alerts())
    assert not prometheus.alerts().keys() & {"VicinityStoreErrors", "VicinityItemsFailing"}
    for client in clients:
        client.close()
    daemon.stop()
    eventually(lambda: "VicinityDaemonDown" in prometheus.alerts())
