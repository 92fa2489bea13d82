"""The structs of vicinity.h, which documents their fields. Each class is named after its struct."""

from ctypes import CFUNCTYPE, POINTER, Structure, c_char
from ctypes import c_char_p as text, c_size_t as size_t, c_void_p as address
from ctypes import c_double as f64, c_float as f32
from ctypes import c_int32 as i32, c_int64 as i64, c_uint32 as u32, c_uint64 as u64

MAX_LAYERS = 16
MAX_LEVELS = 32
MAX_RULES = 8
MESSAGE_SIZE = 512

Allocate = CFUNCTYPE(address, address, size_t, size_t)
Release = CFUNCTYPE(None, address, address, size_t)
Log = CFUNCTYPE(None, address, u32, text)
ThreadStart = CFUNCTYPE(None, address, text)


class Vec3(Structure):
    _fields_ = [("x", f64), ("y", f64), ("z", f64)]


class Quat(Structure):
    _fields_ = [("x", f32), ("y", f32), ("z", f32), ("w", f32)]


class Viewer(Structure):
    _fields_ = [("index", u32), ("generation", u32)]


class Item(Structure):
    _fields_ = [("kind", u32), ("slot", u32), ("generation", u32)]


class Id(Structure):
    _fields_ = [("high", u64), ("low", u64)]


class RegionId(Structure):
    _fields_ = [("level", i32), ("x", i32), ("z", i32)]


class Overlay(Structure):
    _fields_ = [
        ("name", c_char * 132), ("clients", u32), ("modified", i64), ("edited_samples", u64),
        ("edited_objects", u64), ("edited_areas", u64), ("edited_instances", u64), ("reserved", u64 * 4),
    ]


class ViewerSettings(Structure):
    _fields_ = [
        ("size", u32), ("distance", u32), ("shape", u32), ("hysteresis", u32), ("levels", u32),
        ("opens_areas", u32), ("required_radius", f64), ("lookahead_seconds", f64), ("lod_scale", f64),
        ("lod_interval", f64), ("lod_hysteresis", f64),
    ]


class Settings(Structure):
    _fields_ = [
        ("size", u32), ("streaming", u32), ("mode", u32), ("region_slots", u32), ("concurrent_loads", u32),
        ("loads_per_poll", u32), ("events_per_poll", u32), ("object_slots", u32), ("bytes_per_poll", u64),
        ("ram_bytes", u64), ("object_bytes", u64), ("area_slots", u32), ("batch_slots", u32),
        ("asset_slots", u32), ("max_region_slots", u32), ("asset_bytes", u64), ("batch_bytes", u64),
    ]


class Rule(Structure):
    _fields_ = [
        ("size", u32), ("policy", u32), ("dimensions", u32), ("box", u32), ("radius", f64),
        ("half_extents", Vec3), ("hysteresis", f64), ("tags", POINTER(text)), ("without_tags", POINTER(text)),
        ("tag_count", u32), ("without_tag_count", u32), ("far_move_seconds", f64), ("far_radius", f64),
    ]


class Allocator(Structure):
    _fields_ = [("allocate", Allocate), ("release", Release), ("user", address)]


class ClientOptions(Structure):
    _fields_ = [
        ("size", u32), ("viewer_count", u32), ("world", text), ("address", text), ("name", text),
        ("overlay", text), ("daemon_path", text), ("layers", POINTER(text)), ("layer_count", u32),
        ("row_alignment", u32), ("retire_polls", u32), ("decode_threads", u32), ("max_pool_bytes", u64),
        ("settings", POINTER(Settings)), ("viewer", POINTER(ViewerSettings)), ("allocator", Allocator),
        ("pool_allocator", Allocator), ("log", Log), ("thread_start", ThreadStart), ("user", address),
        ("holders", u32), ("asset_tag_count", u32), ("asset_tags", POINTER(text)), ("base", text),
        ("token", text),
    ]


class Light(Structure):
    _fields_ = [
        ("size", u32), ("type", u32), ("color", f32 * 3), ("intensity", f32), ("range", f32),
        ("inner_angle", f32), ("outer_angle", f32), ("reserved", u32), ("properties", text),
    ]


class Camera(Structure):
    _fields_ = [
        ("size", u32), ("orthographic", u32), ("vertical_fov", f32), ("aspect_ratio", f32),
        ("half_width", f32), ("half_height", f32), ("near_plane", f32), ("far_plane", f32),
        ("properties", text),
    ]


class Node(Structure):
    _fields_ = [
        ("size", u32), ("hidden", u32), ("name", text), ("parent", text), ("properties", text),
        ("basis", f32 * 9), ("mirrored", u32), ("mesh", Id), ("light", POINTER(Light)),
        ("camera", POINTER(Camera)),
    ]


class Object(Structure):
    _fields_ = [
        ("size", u32), ("shown", u32), ("revision", u64), ("id", text), ("type", text), ("position", Vec3),
        ("orientation", Quat), ("radius", f64), ("half_extents", Vec3), ("tags", POINTER(text)),
        ("dependencies", POINTER(text)), ("tag_count", u32), ("dependency_count", u32),
        ("persistent", address), ("transient", address), ("persistent_size", u32), ("transient_size", u32),
        ("local", f32 * 3), ("attachment_count", u32), ("attachments", POINTER(Id)), ("area", text),
        ("node", POINTER(Node)),
    ]


class Event(Structure):
    _fields_ = [
        ("type", u32), ("item", Item), ("id", Id), ("region", RegionId), ("layers", u32), ("first_row", u32),
        ("row_count", u32), ("viewer", Viewer), ("slot_count", u32), ("result", i32), ("message", text),
        ("request", u64), ("overlays", POINTER(Overlay)), ("overlay_count", size_t),
        ("object", POINTER(Object)), ("name", text), ("reserved", u64 * 2),
    ]


class Stats(Structure):
    _fields_ = [
        ("size", u32), ("connected", u32), ("settled", u32), ("over_budget", u32), ("viewers", u32),
        ("region_slots", u32), ("resident_regions", u32), ("queued", u32), ("unpolled", u32),
        ("unplaced", u32), ("resident_bytes", u64), ("pool_bytes", u64), ("loads", u64), ("updates", u64),
        ("unloads", u64), ("dropped_loads", u64), ("received_bytes", u64), ("connections", u64),
        ("pending_requests", u64), ("object_slots", u32), ("resident_objects", u32), ("moves", u64),
        ("resident_areas", u32), ("resident_batches", u32), ("resident_assets", u32), ("listed_areas", u32),
    ]


class Layer(Structure):
    _fields_ = [
        ("name", c_char * 32), ("type", u32), ("sample_bytes", u32), ("offset", u64), ("row_pitch", u64),
    ]


class Terrain(Structure):
    _fields_ = [
        ("size", u32), ("region_size", u32), ("levels", u32), ("layer_count", u32), ("width", u64),
        ("depth", u64), ("origin_x", f64), ("origin_z", f64), ("spacing_x", f64), ("spacing_z", f64),
        ("min", Vec3), ("max", Vec3), ("slot_bytes", u64), ("layers", Layer * MAX_LAYERS),
    ]


class Region(Structure):
    _fields_ = [
        ("size", u32), ("id", RegionId), ("side", u32), ("covered", u32), ("revision", u64),
        ("buffer", address), ("heights", POINTER(f32)), ("height_pitch", u64), ("start_x", f64),
        ("start_z", f64), ("end_x", f64), ("end_z", f64), ("spacing_x", f64), ("spacing_z", f64),
        ("local", f32 * 3), ("min_height", f32), ("max_height", f32), ("error", f32),
    ]


class Patch(Structure):
    _fields_ = [("x", f64), ("z", f64), ("cells", f64)]


class RegionMap(Structure):
    _fields_ = [
        ("size", u32), ("side", u32), ("levels", u32), ("changed", u32), ("revision", u64),
        ("first_x", i32 * MAX_LEVELS), ("first_z", i32 * MAX_LEVELS),
    ]


class Ground(Structure):
    _fields_ = [
        ("size", u32), ("state", u32), ("level", i32), ("normal", f32 * 3), ("height", f64),
        ("local", f32 * 3), ("reserved", u32),
    ]


class Area(Structure):
    _fields_ = [
        ("size", u32), ("state", u32), ("automatic", u32), ("modified", u32), ("name", text),
        ("parent", text), ("file", text), ("scene", text), ("properties", text), ("error", text),
        ("position", Vec3), ("orientation", Quat), ("local", f32 * 3), ("box", u32), ("open", Vec3),
        ("close", Vec3), ("stand_in_distance", f64), ("groups", POINTER(text)), ("objects", POINTER(Id)),
        ("attachments", POINTER(Id)), ("group_count", u32), ("object_count", u32), ("attachment_count", u32),
        ("reserved", u32),
    ]


class Primitive(Structure):
    _fields_ = [
        ("corners", u32), ("stride", u32), ("material", Id), ("vertex_offset", u64), ("index_offset", u64),
        ("vertex_count", u32), ("index_count", u32), ("index_bytes", u32), ("normal", u32), ("tangent", u32),
        ("uv0", u32), ("uv1", u32), ("color", u32), ("reserved", u64 * 2),
    ]


class Instance(Structure):
    _fields_ = [("id", u64), ("position", f32 * 3), ("scale", f32), ("orientation", Quat)]


class Lod(Structure):
    _fields_ = [("mesh", Id), ("distance", f64)]


class Run(Structure):
    _fields_ = [
        ("model", text), ("lods", POINTER(Lod)), ("lod_count", u32), ("first", u32), ("count", u32),
        ("min", f32 * 3), ("max", f32 * 3), ("reserved", u32 * 3),
    ]


class Batch(Structure):
    _fields_ = [
        ("size", u32), ("shown", u32), ("area", text), ("mesh", Id), ("position", Vec3),
        ("orientation", Quat), ("local", f32 * 3), ("lod", u32), ("min", f32 * 3), ("max", f32 * 3),
        ("data", address), ("data_size", u64), ("instances", POINTER(Instance)), ("runs", POINTER(Run)),
        ("primitives", POINTER(Primitive)), ("instance_count", u32), ("run_count", u32),
        ("primitive_count", u32), ("reserved", u32),
    ]


class TextureUse(Structure):
    _fields_ = [
        ("texture", Id), ("uv_set", u32), ("min_filter", u32), ("mag_filter", u32), ("wrap_u", u32),
        ("wrap_v", u32), ("scale", f32 * 2), ("rotation", f32), ("offset", f32 * 2),
    ]


class Material(Structure):
    _fields_ = [
        ("size", u32), ("alpha", u32), ("double_sided", u32), ("unlit", u32), ("color", f32 * 4),
        ("emission", f32 * 3), ("metallic", f32), ("roughness", f32), ("normal_scale", f32),
        ("occlusion_strength", f32), ("alpha_cutoff", f32), ("color_map", TextureUse),
        ("metallic_roughness_map", TextureUse), ("normal_map", TextureUse), ("occlusion_map", TextureUse),
        ("emission_map", TextureUse),
    ]


class Asset(Structure):
    _fields_ = [
        ("size", u32), ("type", u32), ("name", text), ("tag", text), ("properties", text), ("data", address),
        ("data_size", u64), ("primitives", POINTER(Primitive)), ("min", Vec3), ("max", Vec3),
        ("primitive_count", u32), ("width", u32), ("height", u32), ("levels", u32), ("srgb", u32),
        ("has_region", u32), ("material", POINTER(Material)), ("region", RegionId), ("reserved", u32),
    ]


class Samples(Structure):
    _fields_ = [
        ("size", u32), ("type", u32), ("layer", text), ("x", i64), ("z", i64), ("width", u32), ("depth", u32),
        ("data", address), ("row_pitch", u64), ("mask", address),
    ]
