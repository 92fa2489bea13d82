"""Usage: plot.py RESULTS FOLDER. Draws the JSON lines of vicinity_bench as ratios.png and fill.png."""

import json
import sys
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

Results = dict[str, dict[str, Any]]

MET, MISSED, OTHER, OURS = "#2a7f62", "#c8553d", "#a0a7b0", "#2b5d9f"


def bars(labels: list[str], values: list[float], colours: list[str], title: str) -> tuple[Figure, Any]:
    figure = Figure(figsize=(8, 1.2 + 0.3 * len(labels)), layout="constrained")
    axes = figure.subplots()
    axes.barh(labels, values, color=colours, height=0.6)
    axes.invert_yaxis()
    axes.set_title(title, loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def plot_ratios(results: Results) -> Figure:
    rows = list(results.values())
    colours = [MET if row["ratio"] <= row["target"] else MISSED for row in rows]
    figure, axes = bars(list(results), [row["ratio"] for row in rows], colours,
                        "Ours divided by the peer or the aim. Shorter is better; red misses its target.")
    axes.scatter([row["target"] for row in rows], list(results), marker="|", s=260, color="black", zorder=3,
                 label="target")
    axes.set_xscale("log")
    axes.set_xlim(left=min(row["ratio"] for row in rows) / 2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.legend(loc="upper right", bbox_to_anchor=(1, 0.92))
    return figure


def plot_fill(results: Results) -> Figure:
    fill, pager = results["fill"], results["pager"]
    times = {"memcpy": fill["memcpy_ms"], "In process, LZ4 into the slots": fill["lz4_ms"],
             "OpenSceneGraph, not compressed": pager["peer"], "Vicinity": fill["ours"],
             "In process, Terrain3D's design": fill["peer"], "OpenSceneGraph, zlib": pager["zlib_ms"]}
    labels = sorted(times, key=times.__getitem__)
    colours = [OURS if label == "Vicinity" else OTHER for label in labels]
    figure, axes = bars(labels, [times[label] for label in labels], colours,
                        "From a teleport until 81 regions are resident")
    axes.set_xlabel("milliseconds")
    return figure


def main() -> None:
    source, folder = map(Path, sys.argv[1:])
    results = {row["name"]: row for row in map(json.loads, source.read_text().splitlines())}
    if not {"fill", "pager"} <= results.keys():
        sys.exit(f"{source} lacks the results of fill or pager.")
    for name, figure in {"ratios": plot_ratios(results), "fill": plot_fill(results)}.items():
        figure.savefig(folder / f"{name}.png", dpi=100, metadata={"Software": None})


if __name__ == "__main__":
    main()
