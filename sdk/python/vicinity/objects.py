"""Objects, as plain values: those that a world gives are copies, which later polls do not change."""

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from . import _abi as abi
from . import _convert as convert
from ._library import library
from .enums import LightType
from .values import AssetId, Quat, Vec3


@dataclass(frozen=True, kw_only=True)
class Light:
    """It shines along its object's -Z. Intensity is lux if it is directional, else candela."""

    type: LightType = LightType.POINT
    color: Sequence[float] = (1.0, 1.0, 1.0)
    intensity: float = 1.0
    range: float = 0.0
    inner_angle: float = 0.0
    outer_angle: float = 0.0
    properties: Any = field(default_factory=dict)

    @staticmethod
    def _from_abi(c: abi.Light) -> "Light":
        return Light(type=LightType(c.type), color=tuple(c.color), intensity=c.intensity, range=c.range,
                     inner_angle=c.inner_angle, outer_angle=c.outer_angle,
                     properties=convert.properties(c.properties))

    def _to_abi(self) -> abi.Light:
        return convert.sized(abi.Light, **vars(self) | {
            "color": convert.to_floats(self.color, 3, "A colour"),
            "properties": convert.to_json(self.properties)})


@dataclass(frozen=True, kw_only=True)
class Camera:
    """It looks along its object's -Z. Angles are radians, and a far plane of 0 is unlimited."""

    orthographic: bool = False
    vertical_fov: float = 1.0
    aspect_ratio: float = 0.0
    half_width: float = 0.0
    half_height: float = 0.0
    near_plane: float = 0.125
    far_plane: float = 0.0
    properties: Any = field(default_factory=dict)

    @staticmethod
    def _from_abi(c: abi.Camera) -> "Camera":
        return Camera(orthographic=bool(c.orthographic), vertical_fov=c.vertical_fov,
                      aspect_ratio=c.aspect_ratio, half_width=c.half_width, half_height=c.half_height,
                      near_plane=c.near_plane, far_plane=c.far_plane,
                      properties=convert.properties(c.properties))

    def _to_abi(self) -> abi.Camera:
        return convert.sized(abi.Camera, **vars(self) | {"properties": convert.to_json(self.properties)})


@dataclass(frozen=True, kw_only=True)
class Node:
    """What an object is in a scene. A vertex v is at position + orientation * (basis * v).

    `basis` is three columns. `properties` is the custom properties, parsed. The SDK sets `mirrored`.
    """

    name: str = ""
    parent: str | None = None
    hidden: bool = False
    properties: Any = field(default_factory=dict)
    basis: Sequence[float] = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)
    mirrored: bool = False
    mesh: AssetId | None = None
    light: Light | None = None
    camera: Camera | None = None

    @staticmethod
    def _from_abi(c: abi.Node) -> "Node":
        return Node(
            name=convert.text(c.name), parent=convert.text(c.parent) or None, hidden=bool(c.hidden),
            properties=convert.properties(c.properties), basis=tuple(c.basis), mirrored=bool(c.mirrored),
            mesh=convert.asset_id(c.mesh) or None, light=Light._from_abi(c.light[0]) if c.light else None,
            camera=Camera._from_abi(c.camera[0]) if c.camera else None)

    def _to_abi(self) -> abi.Node:
        return convert.sized(
            abi.Node, name=convert.to_text(self.name), parent=convert.to_text(self.parent or ""),
            hidden=self.hidden, properties=convert.to_json(self.properties),
            basis=convert.to_floats(self.basis, 9, "A basis"), mesh=convert.to_id(self.mesh),
            light=ctypes.pointer(self.light._to_abi()) if self.light else None,
            camera=ctypes.pointer(self.camera._to_abi()) if self.camera else None)


@dataclass(frozen=True)
class Object:
    """A game entity, in world coordinates. The SDK sets `attachments`, `shown` and `revision`."""

    id: str
    position: Sequence[float] = Vec3()
    orientation: Sequence[float] = Quat()
    type: str = ""
    radius: float = 0.0
    half_extents: Sequence[float] = Vec3()
    tags: Sequence[str] = ()
    dependencies: Sequence[str] = ()
    persistent: bytes = b""
    transient: bytes = b""
    area: str | None = None
    node: Node | None = None
    attachments: tuple[AssetId, ...] = ()
    shown: bool = False
    revision: int = 0

    @staticmethod
    def _from_abi(c: abi.Object) -> "Object":
        return Object(
            convert.text(c.id), convert.vec3(c.position), convert.quat(c.orientation), convert.text(c.type),
            c.radius, convert.vec3(c.half_extents), convert.texts(c.tags, c.tag_count),
            convert.texts(c.dependencies, c.dependency_count),
            ctypes.string_at(c.persistent, c.persistent_size),
            ctypes.string_at(c.transient, c.transient_size),
            convert.text(c.area) or None, Node._from_abi(c.node[0]) if c.node else None,
            convert.asset_ids(c.attachments, c.attachment_count), bool(c.shown), c.revision)

    def _to_abi(self) -> abi.Object:
        """The struct keeps alive all that it points at."""
        tags = convert.to_texts(self.tags, "tags")
        dependencies = convert.to_texts(self.dependencies, "dependencies")
        persistent, transient = _to_bytes(self.persistent), _to_bytes(self.transient)
        return convert.sized(
            abi.Object, id=convert.to_text(self.id), type=convert.to_text(self.type),
            position=convert.to_vec3(self.position), orientation=convert.to_quat(self.orientation),
            radius=self.radius, half_extents=convert.to_vec3(self.half_extents, "half_extents"),
            tags=tags, tag_count=len(tags), dependencies=dependencies, dependency_count=len(dependencies),
            persistent=ctypes.cast(persistent, ctypes.c_void_p), persistent_size=len(persistent),
            transient=ctypes.cast(transient, ctypes.c_void_p), transient_size=len(transient),
            area=convert.to_text(self.area or ""),
            node=ctypes.pointer(self.node._to_abi()) if self.node else None)


def _to_bytes(data: bytes) -> "ctypes.Array[ctypes.c_char]":
    view = memoryview(data)
    return (ctypes.c_char * view.nbytes).from_buffer_copy(view.tobytes())


def object_id(id: str) -> abi.Id:
    return cast(abi.Id, library().vic_object_id(convert.to_text(id)))
