"""What is shipped in monitoring/, as far as it can be checked without a daemon."""

import itertools
import json
import re

from harness import MONITORING, promtool

DASHBOARD = json.loads((MONITORING / "dashboard.json").read_text())


def test_the_sample_configuration_loads_the_rules() -> None:
    assert "6 rules found" in promtool("check", "config", MONITORING / "prometheus.yml")


def test_the_rules_pass_their_tests() -> None:
    assert "SUCCESS" in promtool("test", "rules", MONITORING / "alerts_test.yml")


def test_every_alert_is_tested_both_firing_and_not() -> None:
    alerts = set(re.findall(r"- alert: (\w+)", (MONITORING / "alerts.yml").read_text()))
    tests = (MONITORING / "alerts_test.yml").read_text()
    assert set(re.findall(r"alertname: (\w+)\n +exp_alerts:\n", tests)) == alerts
    assert set(re.findall(r"alertname: (\w+), exp_alerts: \[\]", tests)) == alerts


def test_the_dashboard_names_no_data_source_but_its_variable() -> None:
    source, instance = DASHBOARD["templating"]["list"]
    assert (source["name"], source["type"], source["query"]) == ("datasource", "datasource", "prometheus")
    panels = [panel for panel in DASHBOARD["panels"] if panel["type"] != "row"]
    targets = [target for panel in panels for target in panel["targets"]]
    for user in [instance, *panels, *targets]:
        assert user["datasource"] == {"type": "prometheus", "uid": "${datasource}"}
    for target in targets:
        assert set(re.findall(r"\{.*?\}", target["expr"])) == {'{instance=~"$instance"}'}


def test_the_dashboards_panels_are_distinct_and_do_not_overlap() -> None:
    panels = DASHBOARD["panels"]
    assert len({panel["id"] for panel in panels}) == len(panels)
    cells = [cell for place in (panel["gridPos"] for panel in panels) for cell in itertools.product(
        range(place["x"], place["x"] + place["w"]), range(place["y"], place["y"] + place["h"]))]
    assert len(set(cells)) == len(cells) and max(x for x, _ in cells) == 23
