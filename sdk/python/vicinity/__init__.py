"""A client for Vicinity, which streams open worlds.

    with vicinity.connect("island") as world:
        world.add_viewer("player").move((10, 0, 5))
        world.settle()
        print(world.ground(10, 5).height, world.active_areas.names())
"""

from ._library import version
from .areas import Area, Areas, Box, Sphere
from .assets import Asset, File, Material, Mesh, Primitive, Texture, TextureUse
from .batches import INSTANCE_DTYPE, Batch, Instance, Lod, Run, StandIn
from .edit import Edit
from .enums import (
    TAG_RENDER, Alpha, AreaState, EventType, GroundState, Kind, LightType, Mode, Policy, SampleType,
    Streaming, ViewShape,
)
from .errors import (
    ClosedError, ConflictError, DataLossError, DiskFullError, Error, ExistsError, InvalidArgumentError,
    LibraryError, NotFoundError, OutOfMemoryError, RefusedError, StaleError, TimedOutError, UnavailableError,
)
from .events import Event
from .objects import Camera, Light, Node, Object
from .overlays import Overlay, Overlays
from .request import Request
from .settings import Rule, Settings, Stats, ViewerSettings
from .terrain import Ground, Layer, Patch, Region, Terrain
from .values import AssetId, Quat, RegionId, Vec3
from .viewer import RegionMap, Viewer
from .world import World, connect

__all__ = [
    "Alpha", "Area", "AreaState", "Areas", "Asset", "AssetId", "Batch", "Box", "Camera", "ClosedError",
    "ConflictError", "DataLossError", "DiskFullError", "Edit", "Error", "Event", "EventType", "ExistsError",
    "File", "Ground", "GroundState", "INSTANCE_DTYPE", "Instance", "InvalidArgumentError", "Kind", "Layer",
    "LibraryError", "Light", "LightType", "Lod", "Material", "Mesh", "Mode", "Node", "NotFoundError",
    "Object", "OutOfMemoryError", "Overlay", "Overlays", "Patch", "Policy", "Primitive", "Quat",
    "RefusedError", "Region", "RegionId", "RegionMap", "Request", "Rule", "Run", "SampleType", "Settings",
    "Sphere", "StaleError", "StandIn", "Stats", "Streaming", "TAG_RENDER", "Terrain", "Texture", "TextureUse",
    "TimedOutError", "UnavailableError", "Vec3", "ViewShape", "Viewer", "ViewerSettings", "World", "connect",
    "version",
]
