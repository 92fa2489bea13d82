"""Edits: changes that are applied whole or not at all."""

import array
import ctypes
import itertools
import weakref
from collections.abc import Iterable, Sequence
from typing import Any

from . import _abi as abi
from ._convert import integer, sized, to_quat, to_text, to_vec3
from ._library import library
from .batches import Instance, to_instance_groups
from .enums import InstanceFlag, ObjectField, SampleType
from .errors import InvalidArgumentError
from .objects import Node, Object
from .terrain import SAMPLE_CODES
from .values import Quat, Vec3

_SAMPLE_TYPES = {code: type for type, code in SAMPLE_CODES.items() if type != SampleType.RGBA8}


def _layout(samples: memoryview) -> tuple[SampleType, int, int]:
    """The type, the depth and the width."""
    code, shape = samples.format.lstrip("@=<"), samples.shape or ()
    if len(shape) == 3 and shape[2] == 4 and code == "B":
        return SampleType.RGBA8, shape[0], shape[1]
    if len(shape) == 2 and code in _SAMPLE_TYPES:
        return _SAMPLE_TYPES[code], shape[0], shape[1]
    raise InvalidArgumentError(
        "Samples are indexed [z, x] and are float32, uint32, uint16 or uint8, or [z, x, 4] and uint8. These "
        f'have the shape {shape} and the format "{samples.format}".')


def _address(data: bytes) -> ctypes.c_void_p:
    return ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p)


def _region(x: int, z: int) -> tuple[int, int]:
    return integer(ctypes.c_int32, x, "A region's x"), integer(ctypes.c_int32, z, "A region's z")


def _instance_id(id: int) -> int:
    return integer(ctypes.c_uint64, id, "An instance's id")


class Edit:
    """Any number of changes, for one World.submit(). Each method copies its input and returns the edit."""

    def __init__(self) -> None:
        self._handle: int | None = library().vic_new_edit()
        self._free = weakref.finalize(self, library().vic_free_edit, self._handle)

    def write_samples(self, layer: str, x: int, z: int, samples: Any, mask: Any = None) -> "Edit":
        """Writes a buffer that is indexed as Region.layer() is, from level-0 sample (x, z) on.

        `mask` has a byte for each sample, and those with a 0 are left alone.
        """
        view = memoryview(samples)
        type, depth, width = _layout(view)
        data = view.tobytes()
        flags = None if mask is None else memoryview(mask).tobytes()
        if flags is not None and len(flags) != width * depth:
            raise InvalidArgumentError(f"The mask has {len(flags)} bytes for {width * depth} samples.")
        return self._add("vic_write_samples", sized(
            abi.Samples, type=type, layer=to_text(layer), x=x, z=z, width=width, depth=depth,
            data=_address(data), mask=None if flags is None else _address(flags)))

    def write_heights(self, x: int, z: int, rows: Sequence[Sequence[float]], mask: Any = None) -> "Edit":
        """The same for heights, from rows of any numbers. NaN is a hole."""
        if len({len(row) for row in rows}) != 1 or len(rows[0]) == 0:
            raise InvalidArgumentError("The heights need at least one sample, and rows of one length.")
        flat = array.array("f", itertools.chain.from_iterable(rows))
        heights = memoryview(flat).cast("B").cast("f", [len(rows), len(rows[0])])
        return self.write_samples("height", x, z, heights, mask)

    def add_region(self, x: int, z: int, height: float = 0.0) -> "Edit":
        """A flat level-0 region, anywhere."""
        return self._add("vic_add_region", *_region(x, z), float(height))

    def remove_region(self, x: int, z: int) -> "Edit":
        return self._add("vic_remove_region", *_region(x, z))

    def expect_region(self, x: int, z: int, revision: int) -> "Edit":
        """The edit fails with ConflictError unless the region has this revision. 0 is no such region."""
        return self._add("vic_expect_region", *_region(x, z), integer(ctypes.c_uint64, revision, "revision"))

    def put_object(self, object: Object) -> "Edit":
        """Creates an object, or replaces all of it."""
        return self._add("vic_put_object", object._to_abi())

    def change_object(
        self, id: str, *, position: Sequence[float] | None = None, orientation: Sequence[float] | None = None,
        radius: float | None = None, half_extents: Sequence[float] | None = None, type: str | None = None,
        tags: Sequence[str] | None = None, dependencies: Sequence[str] | None = None,
        persistent: bytes | None = None, transient: bytes | None = None, area: str | None = None,
        node: Node | None = None, create: bool = False,
    ) -> "Edit":
        """Sets the fields that are given. `radius` and `half_extents` are one field: either resets the other.

        An `area` of "" takes the object out of its area. With `create`, the object need not exist.
        """
        values: dict[str, Any] = dict(
            position=position, orientation=orientation, radius=radius, half_extents=half_extents, type=type,
            tags=tags, dependencies=dependencies, persistent=persistent, transient=transient, area=area,
            node=node)
        given = {name: value for name, value in values.items() if value is not None}
        fields = ObjectField.CREATE if create else ObjectField(0)
        for name in given:
            fields |= ObjectField.BOUNDS if name in ("radius", "half_extents") else ObjectField[name.upper()]
        return self._add("vic_change_object", Object(id, **given)._to_abi(), fields)

    def remove_object(self, id: str) -> "Edit":
        return self._add("vic_remove_object", to_text(id))

    def expect_object(self, id: str, revision: int) -> "Edit":
        """As expect_region(), for Object.revision."""
        return self._add("vic_expect_object", to_text(id), integer(ctypes.c_uint64, revision, "revision"))

    def move_area(self, name: str, position: Sequence[float],
                  orientation: Sequence[float] = Quat()) -> "Edit":
        """Moves a mark to this pose in the world, with its objects and the areas inside it."""
        return self._add("vic_move_area", to_text(name), to_vec3(position), to_quat(orientation))

    def put_instances(self, model: str, instances: Iterable[Instance], *, on_ground: bool = False) -> "Edit":
        """Creates or replaces instances of one of the recipe's models. Their ids are yours, below 2**63.

        With `on_ground`, their Y counts from the ground, and follows it.
        """
        name, flags = to_text(model), InstanceFlag.ON_GROUND if on_ground else 0
        self._check_unspent()
        for origin, group in to_instance_groups(instances):
            packed = (abi.Instance * len(group))(*group)
            self._add("vic_put_instances", name, origin, packed, len(group), flags)
        return self

    def remove_instance(self, id: int, position: Sequence[float] = Vec3()) -> "Edit":
        """A scattered instance is looked for within a metre of `position` on the map. No other needs one."""
        return self._add("vic_remove_instance", _instance_id(id), to_vec3(position))

    def restore_instance(self, id: int) -> "Edit":
        """Brings back a scattered instance that was removed."""
        return self._add("vic_restore_instance", _instance_id(id))

    def _add(self, function: str, *arguments: Any) -> "Edit":
        self._check_unspent()
        getattr(library(), function)(self._handle, *arguments)
        return self

    def _give_up(self) -> int | None:
        """Passes the ownership of the vic_edit to the caller."""
        self._check_unspent()
        self._free.detach()
        return self._handle

    def _check_unspent(self) -> None:
        if not self._free.alive:
            raise InvalidArgumentError("This edit has been submitted. Make a new one.")
