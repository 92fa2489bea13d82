"""Settings, rules and statistics. Their fields and defaults are those of vicinity.h."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, TypeVar

from . import _abi as abi
from ._convert import sized, to_texts, to_vec3
from .enums import Mode, Policy, Streaming, ViewShape


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A client's settings. Change them with `world.settings = dataclasses.replace(world.settings, ...)`."""

    streaming: Streaming = Streaming.ON
    mode: Mode = Mode.DISK
    region_slots: int = 0
    concurrent_loads: int = 8
    loads_per_poll: int = 8
    events_per_poll: int = 1024
    object_slots: int = 4096
    bytes_per_poll: int = 16 << 20
    ram_bytes: int = 1 << 30
    object_bytes: int = 0
    area_slots: int = 256
    batch_slots: int = 4096
    asset_slots: int = 8192
    max_region_slots: int = 0
    asset_bytes: int = 1 << 30
    batch_bytes: int = 512 << 20

    def _to_abi(self) -> abi.Settings:
        return sized(abi.Settings, **asdict(self))


@dataclass(frozen=True, kw_only=True)
class ViewerSettings:
    distance: int = 4
    shape: ViewShape = ViewShape.SQUARE
    hysteresis: int = 1
    levels: int = 0
    opens_areas: bool = True
    required_radius: float = 32.0
    lookahead_seconds: float = 2.0
    lod_scale: float = 1.0
    lod_interval: float = 8.0
    lod_hysteresis: float = 0.1

    def _to_abi(self) -> abi.ViewerSettings:
        return sized(abi.ViewerSettings, **asdict(self))


@dataclass(frozen=True, kw_only=True)
class Rule:
    """One way in which a viewer chooses objects. With `half_extents`, a sensor is a box."""

    policy: Policy = Policy.SENSOR
    dimensions: int = 3
    radius: float = 128.0
    half_extents: Sequence[float] | None = None
    hysteresis: float = 0.25
    tags: Sequence[str] = ()
    without_tags: Sequence[str] = ()
    far_move_seconds: float = 0.0
    far_radius: float = 0.0

    def _to_abi(self) -> abi.Rule:
        tags, without = to_texts(self.tags, "tags"), to_texts(self.without_tags, "without_tags")
        half = abi.Vec3() if self.half_extents is None else to_vec3(self.half_extents, "half_extents")
        return sized(
            abi.Rule, policy=self.policy, dimensions=self.dimensions, radius=self.radius,
            box=self.half_extents is not None, half_extents=half, hysteresis=self.hysteresis,
            tags=tags, tag_count=len(tags), without_tags=without, without_tag_count=len(without),
            far_move_seconds=self.far_move_seconds, far_radius=self.far_radius)


@dataclass(frozen=True)
class Stats:
    """As of the last poll."""

    connected: bool
    settled: bool
    over_budget: bool
    viewers: int
    region_slots: int
    resident_regions: int
    queued: int
    unpolled: int
    unplaced: int
    resident_bytes: int
    pool_bytes: int
    loads: int
    updates: int
    unloads: int
    dropped_loads: int
    received_bytes: int
    connections: int
    pending_requests: int
    object_slots: int
    resident_objects: int
    moves: int
    resident_areas: int
    resident_batches: int
    resident_assets: int


Flat = TypeVar("Flat", Settings, ViewerSettings, Stats)


def read_fields(kind: type[Flat], struct: Any) -> Flat:
    """Copies the fields of the same names, and gives each its declared type."""
    return kind(**{field.name: field.type(getattr(struct, field.name)) for field in fields(kind)})
