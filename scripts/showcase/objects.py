"""The objects that belong to no area: the opening view, and things that depend on one another."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from .ground import Ground, Place
from .sites import Sites


def _start(sites: Sites) -> dict[str, Any]:
    x, y, z = (to - at for at, to in zip(sites.eye, sites.target))
    yaw, pitch = math.atan2(-x, -z) / 2, math.atan2(y, math.hypot(x, z)) / 2
    orientation = [math.cos(yaw) * math.sin(pitch), math.sin(yaw) * math.cos(pitch),
                   -math.sin(yaw) * math.sin(pitch), math.cos(yaw) * math.cos(pitch)]
    return {"id": "start", "type": "camera", "position": sites.eye, "orientation": orientation}


def write_objects(file: Path, ground: Ground, sites: Sites) -> None:
    """The ids are the same on every terrain, since `apply` removes no object."""
    def thing(name: str, place: Place, half: tuple[float, float, float], *needs: str) -> dict[str, Any]:
        position = [round(float(value), 2) for value in (place[0], ground.at(*place) + half[1], place[1])]
        return {"id": name, "type": name.split("-")[0], "position": position, "half_extents": half,
                "depends_on": needs}

    gate = sites.castle.beside
    row, column = np.unravel_index(ground.heights.argmax(), ground.heights.shape)
    crates = [thing(f"crate-{count}", gate(7 + 1.3 * count, 27), (0.45, 0.45, 0.45)) for count in (1, 2, 3)]
    objects = [
        _start(sites), *crates,
        # A chain: the carter needs the cart, and the cart its load.
        thing("cart", gate(10, 29.5), (1.3, 0.6, 0.8), *(crate["id"] for crate in crates)),
        thing("carter", gate(7.5, 30), (0.25, 0.9, 0.25), "cart"),
        # A cycle, however far apart: both beacons are shown in one poll.
        thing("beacon-castle", gate(-9, 28), (0.15, 1.5, 0.15), "beacon-summit"),
        thing("beacon-summit", (ground.x[column], ground.z[row]), (0.15, 1.5, 0.15), "beacon-castle"),
    ]
    file.write_text("".join(json.dumps(fields) + "\n" for fields in objects))


def write_flight(file: Path, sites: Sites) -> None:
    """A path for the example game: one second of flight that ends in the opening view."""
    eye = np.array(sites.eye, float)
    behind = eye + 0.5 * (eye - sites.target) + (0, 100, 0)
    file.write_text("at {:.2f} {:.2f} {:.2f}\nspeed {:.0f}\nfly {:.2f} {:.2f} {:.2f}\n".format(
        *behind, math.dist(behind, eye), *eye))
