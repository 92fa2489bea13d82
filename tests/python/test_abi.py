"""The package's picture of the ABI, against the header and what the C compiler makes of it."""

import ctypes
import enum
import os
import re
import subprocess

import vicinity
from support import ROOT
from vicinity import _abi, enums
from vicinity._library import library
from vicinity._prototypes import PROTOTYPES

INCLUDE = ROOT / "sdk/include"
HEADER = re.sub(r"/\*.*?\*/", "", (INCLUDE / "vicinity/vicinity.h").read_text(), flags=re.S)
PREFIXES = {
    "Result": "ERROR", "Kind": "KIND", "ViewShape": "SHAPE", "Streaming": "STREAMING", "Mode": "MODE",
    "Policy": "POLICY", "LogLevel": "LOG", "EventType": "EVENT", "LightType": "LIGHT", "SampleType": "SAMPLE",
    "GroundState": "GROUND", "AreaState": "AREA", "Alpha": "ALPHA", "AssetType": "ASSET",
    "ObjectField": "OBJECT", "InstanceFlag": "INSTANCES", "OverlayFlag": "OVERLAY",
}
SCALARS = {
    "int": ctypes.c_int, "int32_t": ctypes.c_int32, "vic_result": ctypes.c_int32, "int64_t": ctypes.c_int64,
    "uint32_t": ctypes.c_uint32, "vic_kind": ctypes.c_uint32, "uint64_t": ctypes.c_uint64,
    "vic_request": ctypes.c_uint64, "size_t": ctypes.c_size_t, "float": ctypes.c_float,
    "double": ctypes.c_double, "char": ctypes.c_char, "char*": ctypes.c_char_p, "void": None,
    **dict.fromkeys(["void*", "uint8_t*", "vic_client*", "vic_edit*"], ctypes.c_void_p),
}
STRUCTS = dict(re.findall(r"typedef struct (\w+) \{(.*?)\}", HEADER, flags=re.S))


def ctype(c):
    c = re.sub(r"const|\s", "", c)
    if c in SCALARS:
        return SCALARS[c]
    if c.endswith("*"):
        return ctypes.POINTER(ctype(c[:-1]))
    return getattr(_abi, c.removeprefix("vic_").title().replace("_", ""))


def evaluate(expressions, folder):
    prints = "".join(f'  printf("%lld\\n", (long long)({expression}));\n' for expression in expressions)
    source = f"#include <stdio.h>\n#include <vicinity/vicinity.h>\nint main(void) {{\n{prints}}}\n"
    subprocess.run([os.environ.get("CC", "cc"), "-std=c99", "-I", INCLUDE, "-o", folder / "abi", "-xc", "-"],
                   input=source, text=True, check=True)
    return dict(zip(expressions, map(int, subprocess.check_output(folder / "abi").split())))


def test_structs_have_the_compilers_sizes_and_offsets(tmp_path):
    ours = {}
    for name in STRUCTS:
        struct = ctype(name)
        ours[f"sizeof({name})"] = ctypes.sizeof(struct)
        for field, _ in struct._fields_:
            ours[f"offsetof({name}, {field})"] = getattr(struct, field).offset
            ours[f"sizeof((({name}*)0)->{field})"] = getattr(struct, field).size
    assert len(STRUCTS) >= 30
    assert ours == evaluate(list(ours), tmp_path)


def test_structs_have_every_field_with_its_type():
    for name, body in STRUCTS.items():
        declared = {}
        for declaration in body.split(";")[:-1]:
            if hook := re.search(r"(\w+\*?) \(\*(\w+)\)\((.*)\)", declaration, flags=re.S):
                parameters = [ctype(parameter.rsplit(None, 1)[0]) for parameter in hook[3].split(",")]
                declared[hook[2]] = ctypes.CFUNCTYPE(ctype(hook[1]), *parameters)
                continue
            first, *others = declaration.split(",")
            type, first = first.rsplit(None, 1)
            declared |= {field.split("[")[0].strip(): ctype(type) for field in (first, *others)}
        ours = {field: type._type_ if issubclass(type, ctypes.Array) else type
                for field, type in ctype(name)._fields_}
        assert ours == declared, name


def test_every_constant_has_the_compilers_value(tmp_path):
    ours = {f"VIC_{name}": value for name, value in vars(_abi).items() if re.match("MAX_|MESSAGE_", name)}
    for name, type in vars(enums).items():
        if isinstance(type, enum.EnumMeta) and type.__members__:
            ours |= {f"VIC_{PREFIXES[name]}_{key}": int(value) for key, value in type.__members__.items()}
    ours["VIC_OK"] = ours.pop("VIC_ERROR_OK")
    names = set(re.findall(r"\bVIC_[A-Z0-9_]+", HEADER)) - {"VIC_API", "VIC_TAG_RENDER"}
    assert ours == evaluate(sorted(names), tmp_path)
    assert f'#define VIC_TAG_RENDER "{vicinity.TAG_RENDER}"' in HEADER


def test_every_function_has_the_headers_prototype():
    declared = {}
    for result, name, parameters in re.findall(r"\nVIC_API ([^(]*?) (\w+)\((.*?)\);", HEADER, flags=re.S):
        types = [] if parameters == "void" else [each.rsplit(None, 1)[0] for each in parameters.split(",")]
        declared[name] = [ctype(type) for type in (result, *types)]
    assert PROTOTYPES == declared


def test_defaults_are_the_librarys():
    for ours, fill in [(vicinity.Settings(), library().vic_default_settings),
                       (vicinity.ViewerSettings(), library().vic_default_viewer_settings),
                       (vicinity.Rule(), library().vic_default_rule)]:
        struct = ours._to_abi()
        theirs = type(struct)()
        fill(theirs, ctypes.sizeof(theirs))
        for field, kind in struct._fields_:
            if kind in (ctypes.c_uint32, ctypes.c_uint64, ctypes.c_double):
                assert getattr(struct, field) == getattr(theirs, field), field
