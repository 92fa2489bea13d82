"""Chooses the areas of the running world that lie around one, and places them in Blender's space."""

import math
from typing import Any

from mathutils import Matrix, Quaternion

from . import extents

LIMIT = 24


def _reach(area: Any) -> float:
    return extents.reach(extents.parse(area["close"], "close"))


def _is_within(area: Any, name: str, areas: dict[str, Any]) -> bool:
    while area is not None and area["name"] != name:
        area = areas.get(area["parent"])
    return area is not None


def around(name: str, areas: dict[str, Any]) -> list[Any]:
    """The areas that can be open while a viewer is in this one, nearest first, but not those inside it."""
    centre = areas[name]

    def distance(area: Any) -> float:
        return math.dist(area["position"], centre["position"])

    near = (area for area in areas.values() if distance(area) <= _reach(area) + _reach(centre))
    others = (area for area in near if not area["error"] and not _is_within(area, name, areas))
    return sorted(others, key=lambda area: (distance(area), area["name"]))


def beyond(name: str, areas: dict[str, Any]) -> list[str]:
    """The areas directly inside this one whose marks are too far from it for it to open there."""
    centre = areas[name]["position"]
    reach = extents.reach(extents.parse(areas[name]["open"], "open"))
    return [area["name"] for area in areas.values()
            if area["parent"] == name and math.dist(area["position"], centre) > reach]


def _basis(area: Any) -> Any:
    x, y, z, w = area["orientation"]
    return Matrix.LocRotScale(None, Quaternion((w, x, -z, y)), extents.swap_axes(area["scale"]))


def placement(area: Any, centre: Any) -> Any:
    """The matrix of one mark as seen from another. Blender's floats only ever hold the difference."""
    x, y, z = (a - b for a, b in zip(area["position"], centre["position"]))
    return _basis(centre).inverted() @ Matrix.Translation((x, -z, y)) @ _basis(area)
