"""Between Python values and those of the ABI. ctypes would wrap integers and cut text without a word."""

import ctypes
import json
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from . import _abi as abi
from .errors import InvalidArgumentError
from .values import AssetId, Quat, Vec3

Struct = TypeVar("Struct", bound=ctypes.Structure)


def fill(struct: Struct, **fields: Any) -> Struct:
    """Sets fields, and refuses values that they cannot hold."""
    for name, value in fields.items():
        try:
            setattr(struct, name, value)
        except TypeError:
            raise InvalidArgumentError(f"{name} cannot be {value!r}: it has the wrong type.") from None
        if isinstance(value, int) and isinstance(kept := getattr(struct, name), int) and kept != value:
            raise InvalidArgumentError(f"{name} cannot be {value}: it is out of range.")
    return struct


def sized(kind: type[Struct], /, **fields: Any) -> Struct:
    """A struct that begins with its size."""
    return fill(kind(ctypes.sizeof(kind)), **fields)


def integer(kind: Any, value: int, what: str) -> int:
    """The value, if this C type holds it."""
    if kind(value).value != value:
        raise InvalidArgumentError(f"{what} cannot be {value}: it is out of range.")
    return value


def to_text(value: str) -> bytes:
    if not isinstance(value, str):
        raise InvalidArgumentError(f"Expected text, and got {value!r}.")
    if "\0" in value:
        raise InvalidArgumentError(f"{value!r} contains a NUL character.")
    return value.encode(errors="surrogateescape")


def to_optional_text(value: str | None) -> bytes | None:
    return None if value is None else to_text(value)


def to_texts(values: Iterable[str], what: str) -> "ctypes.Array[ctypes.c_char_p]":
    if isinstance(values, str):
        raise InvalidArgumentError(f"{what} is a list of names, so write [{values!r}].")
    encoded = [to_text(value) for value in values]
    return (ctypes.c_char_p * len(encoded))(*encoded)


def to_floats(values: Iterable[float], count: int, what: str) -> tuple[float, ...]:
    try:
        numbers = tuple(map(float, values))
    except (TypeError, ValueError):
        numbers = ()
    if len(numbers) != count:
        raise InvalidArgumentError(f"{what} is {count} numbers, not {values!r}.")
    return numbers


def to_vec3(value: Sequence[float], what: str = "A position") -> abi.Vec3:
    return abi.Vec3(*to_floats(value, 3, what))


def to_quat(value: Sequence[float]) -> abi.Quat:
    return abi.Quat(*to_floats(value, 4, "An orientation (x, y, z, w)"))


def to_id(value: AssetId | None) -> abi.Id:
    return abi.Id(*divmod(value or 0, 1 << 64))


class _Parsed(dict[str, Any]):
    """Keeps the text that it was parsed from: any other spelling of that would count as an edit."""

    source = b""


def to_json(properties: Any) -> bytes:
    if isinstance(properties, _Parsed) and properties == json.loads(text(properties.source) or "null"):
        return properties.source
    try:
        return b"" if properties == {} else json.dumps(properties, allow_nan=False).encode()
    except (TypeError, ValueError) as error:
        raise InvalidArgumentError(f"Custom properties must be JSON: {error}.") from None


def text(value: bytes | None) -> str:
    return value.decode(errors="surrogateescape") if value else ""


def texts(pointer: Any, count: int) -> tuple[str, ...]:
    return tuple(text(pointer[i]) for i in range(count))


def vec3(value: abi.Vec3) -> Vec3:
    return Vec3(value.x, value.y, value.z)


def quat(value: abi.Quat) -> Quat:
    return Quat(value.x, value.y, value.z, value.w)


def asset_id(value: abi.Id) -> AssetId:
    return AssetId(value.high << 64 | value.low)


def asset_ids(pointer: Any, count: int) -> tuple[AssetId, ...]:
    return tuple(asset_id(pointer[i]) for i in range(count))


def properties(value: bytes | None) -> Any:
    """Another client may have put text there that is not JSON, which is given as it is."""
    try:
        parsed = json.loads(text(value)) if value else {}
    except (ValueError, RecursionError):
        return text(value)
    if value and isinstance(parsed, dict):
        parsed = _Parsed(parsed)
        parsed.source = value
    return parsed
