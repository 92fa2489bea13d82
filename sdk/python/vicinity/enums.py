"""The constants of vicinity.h."""

from enum import IntEnum, IntFlag

TAG_RENDER = "render"


class Result(IntEnum):
    OK = 0
    INVALID_ARGUMENT = 1
    STALE_HANDLE = 2
    OUT_OF_MEMORY = 3
    NOT_FOUND = 4
    UNAVAILABLE = 5
    REFUSED = 6
    DATA_LOSS = 7
    INTERNAL = 8
    CONFLICT = 9
    EXISTS = 10
    DISK_FULL = 11


class Kind(IntEnum):
    REGION = 1
    AREA = 2
    OBJECT = 3
    BATCH = 4
    ASSET = 5


class ViewShape(IntEnum):
    SQUARE = 0
    CIRCLE = 1


class Streaming(IntEnum):
    ON = 0
    OFF = 1
    PAUSED = 2


class Mode(IntEnum):
    DISK = 0
    RAM = 1


class Policy(IntEnum):
    SENSOR = 0
    CHUNK = 1
    ALL = 2


class LogLevel(IntEnum):
    INFO = 0
    WARNING = 1
    ERROR = 2


class EventType(IntEnum):
    LOAD = 1
    UPDATE = 2
    UNLOAD = 3
    TERRAIN = 4
    POOL = 5
    READY = 6
    NOT_READY = 7
    OVER_BUDGET = 8
    WITHIN_BUDGET = 9
    CONNECTED = 10
    DISCONNECTED = 11
    ERROR = 12
    DONE = 13
    SHOW = 14
    HIDE = 15
    MOVE = 16
    ENTER = 17
    LEAVE = 18


class LightType(IntEnum):
    DIRECTIONAL = 0
    POINT = 1
    SPOT = 2


class SampleType(IntEnum):
    FLOAT32 = 1
    UINT32 = 2
    RGBA8 = 3
    UINT16 = 4
    UINT8 = 5


class GroundState(IntEnum):
    FOUND = 0
    HOLE = 1
    NOT_LOADED = 2
    OUTSIDE = 3


class AreaState(IntEnum):
    CLOSED = 0
    LOADING = 1
    OPEN = 2
    UNLOADING = 3
    ERROR = 4

    def __str__(self) -> str:
        return self.name.lower()


class Alpha(IntEnum):
    OPAQUE = 0
    MASK = 1
    BLEND = 2


class AssetType(IntEnum):
    FILE = 0
    MESH = 1
    MATERIAL = 2
    TEXTURE = 3


class ObjectField(IntFlag):
    POSITION = 1
    ORIENTATION = 2
    BOUNDS = 4
    TYPE = 8
    TAGS = 16
    DEPENDENCIES = 32
    PERSISTENT = 64
    TRANSIENT = 128
    AREA = 256
    NODE = 512
    CREATE = 1 << 30


class InstanceFlag(IntFlag):
    ON_GROUND = 1


class OverlayFlag(IntFlag):
    CREATE = 1
    FORCE = 2
