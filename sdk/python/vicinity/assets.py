"""Assets, whose data is read in place."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from . import _abi as abi
from . import _convert as convert
from ._client import Client
from ._memory import Lease
from .enums import Alpha, AssetType
from .errors import InvalidArgumentError
from .values import AssetId, RegionId, Vec3


@dataclass(frozen=True)
class Asset:
    """An asset never changes. It is a File, a Mesh, a Material or a Texture."""

    id: AssetId
    slot: int
    name: str
    tag: str
    properties: Any
    size: int
    _lease: Lease = field(repr=False, compare=False)

    @property
    def valid(self) -> bool:
        """Whether its data can still be read."""
        return self._lease.valid

    @property
    def data(self) -> memoryview:
        """A read-only view of its bytes."""
        return self._lease.lend(0, self.size)


@dataclass(frozen=True)
class File(Asset):
    """An attached file. `region` is None unless it is attached to one."""

    region: RegionId | None


@dataclass(frozen=True)
class Primitive:
    """One draw call. `corners` is 1 for points, 2 for lines and 3 for triangles.

    `attributes` gives the columns of `vertices` for "position", and for those of "normal", "tangent", "uv0",
    "uv1" and "color" that it has.
    """

    corners: int
    material: AssetId | None
    attributes: dict[str, slice]
    stride: int
    vertex_offset: int
    vertex_count: int
    index_offset: int
    index_count: int
    index_bytes: int
    _lease: Lease = field(repr=False, compare=False)

    @property
    def vertices(self) -> memoryview:
        """Floats, indexed [vertex, column]."""
        shape = [self.vertex_count, self.stride // 4]
        return self._lease.lend(self.vertex_offset, self.vertex_count * self.stride, "f", shape)

    @property
    def indices(self) -> memoryview:
        code = "H" if self.index_bytes == 2 else "I"
        return self._lease.lend(self.index_offset, self.index_count * self.index_bytes, code)


@dataclass(frozen=True)
class Mesh(Asset):
    primitives: tuple[Primitive, ...]
    min: Vec3
    max: Vec3


@dataclass(frozen=True)
class TextureUse:
    """Filters and wrap modes are OpenGL's constants."""

    texture: AssetId
    uv_set: int
    min_filter: int
    mag_filter: int
    wrap_u: int
    wrap_v: int
    scale: tuple[float, ...]
    rotation: float
    offset: tuple[float, ...]


@dataclass(frozen=True)
class Material(Asset):
    """glTF's metallic-roughness model. Colours are linear."""

    alpha: Alpha
    double_sided: bool
    unlit: bool
    color: tuple[float, ...]
    emission: tuple[float, ...]
    metallic: float
    roughness: float
    normal_scale: float
    occlusion_strength: float
    alpha_cutoff: float
    color_map: TextureUse | None
    metallic_roughness_map: TextureUse | None
    normal_map: TextureUse | None
    occlusion_map: TextureUse | None
    emission_map: TextureUse | None


@dataclass(frozen=True)
class Texture(Asset):
    width: int
    height: int
    levels: int
    srgb: bool

    def pixels(self, level: int = 0) -> memoryview:
        """One mipmap's RGBA bytes, indexed [row, column, channel], top row first."""
        if not 0 <= level < self.levels:
            raise InvalidArgumentError(f"The texture has levels 0 to {self.levels - 1}, and not {level}.")
        sides = [(max(self.height >> i, 1), max(self.width >> i, 1)) for i in range(level + 1)]
        *before, size = (rows * columns * 4 for rows, columns in sides)
        return self._lease.lend(sum(before), size, "B", [*sides[-1], 4])


def _attributes(c: abi.Primitive) -> Iterator[tuple[str, slice]]:
    yield "position", slice(0, 3)
    for name, floats in (("normal", 3), ("tangent", 4), ("uv0", 2), ("uv1", 2), ("color", 4)):
        if first := getattr(c, name) // 4:
            yield name, slice(first, first + floats)


def read_primitive(c: abi.Primitive, lease: Lease) -> Primitive:
    return Primitive(c.corners, convert.asset_id(c.material) or None, dict(_attributes(c)), c.stride,
                     c.vertex_offset, c.vertex_count, c.index_offset, c.index_count, c.index_bytes, lease)


def _use(c: abi.TextureUse) -> TextureUse | None:
    if not (texture := convert.asset_id(c.texture)):
        return None
    return TextureUse(texture, c.uv_set, c.min_filter, c.mag_filter, c.wrap_u, c.wrap_v, tuple(c.scale),
                      c.rotation, tuple(c.offset))


def read_asset(client: Client, item: abi.Item, id: AssetId, announce: bool = False) -> Asset:
    c = client.get("vic_get_asset", abi.Asset, item)
    lease = client.lease(item, c.data, c.data_size, announce)
    common = (id, int(item.slot), convert.text(c.name), convert.text(c.tag), convert.properties(c.properties),
              int(c.data_size), lease)
    if c.type == AssetType.FILE:
        return File(*common, RegionId(c.region.level, c.region.x, c.region.z) if c.has_region else None)
    if c.type == AssetType.MESH:
        primitives = tuple(read_primitive(c.primitives[i], lease) for i in range(c.primitive_count))
        return Mesh(*common, primitives, convert.vec3(c.min), convert.vec3(c.max))
    if c.type == AssetType.TEXTURE:
        return Texture(*common, c.width, c.height, c.levels, bool(c.srgb))
    if c.type == AssetType.MATERIAL:
        m = c.material[0]
        return Material(
            *common, Alpha(m.alpha), bool(m.double_sided), bool(m.unlit), tuple(m.color), tuple(m.emission),
            m.metallic, m.roughness, m.normal_scale, m.occlusion_strength, m.alpha_cutoff, _use(m.color_map),
            _use(m.metallic_roughness_map), _use(m.normal_map), _use(m.occlusion_map), _use(m.emission_map))
    return Asset(*common)
