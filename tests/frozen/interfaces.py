"""What programs may rely on, as sets of lines. A later version has every line of an earlier one."""

import enum
import inspect
import re
import subprocess
import tempfile
from pathlib import Path

from google.protobuf import descriptor_pb2

import vicinity
from rig import run
from support import BUILD, ROOT

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/symbols.txt"))
HEADERS = {"vicinity.h": ROOT / "sdk/include", "cull.h": ROOT / "sdk/cull/include"}


def symbols():
    libraries = [BUILD / "lib/libvicinity.so.1", BUILD / "lib/libvicinity_cull.so.1"]
    listed = subprocess.check_output(["nm", "-D", "--defined-only", *libraries], text=True)
    return set(re.findall(r" (vic_\w+)$", listed, flags=re.M))


def descriptor():
    files = sorted(file.relative_to(ROOT / "proto") for file in (ROOT / "proto").rglob("*.proto"))
    return subprocess.check_output(["protoc", "-o/dev/stdout", *files], cwd=ROOT / "proto")


def protocol(descriptor_bytes):
    def walk(scope, messages, enums):
        for each in enums:
            yield from (f"{scope}.{each.name}.{value.name} = {value.number}" for value in each.value)
        for message in messages:
            for field in message.field:
                oneof = message.oneof_decl[field.oneof_index].name if field.HasField("oneof_index") else "-"
                yield (f"{scope}.{message.name}.{field.name} = {field.number}, label {field.label}, "
                       f"type {field.type_name or field.type}, oneof {oneof}")
            yield from walk(f"{scope}.{message.name}", message.nested_type, message.enum_type)

    lines = set()
    for file in descriptor_pb2.FileDescriptorSet.FromString(descriptor_bytes).file:
        lines |= set(walk(file.name, file.message_type, file.enum_type))
        lines |= {f"{file.package}.{service.name}.{call.name} takes {call.input_type}, "
                  f"stream {call.client_streaming}, gives {call.output_type}, stream {call.server_streaming}"
                  for service in file.service for call in service.method}
    return lines


def header_text(include):
    text = "".join((include / "vicinity" / name).read_text() for name in HEADERS)
    return re.sub(r"/\*.*?\*/", "", text, flags=re.S)


def layout(release, includes):
    """What the compiler makes, with those folders, of the constants and structs that a release declared."""
    text = header_text(release)
    terms = sorted(set(re.findall(r"\bVIC_\w+", text)) - {"VIC_API", "VIC_TAG_RENDER"})
    for struct, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", text, flags=re.S):
        fields = re.findall(r"(\w+)(?:\[\w+\])*[,;]", re.sub(r"\(\*(\w+)\)\(.*?\)", r"\1", body, flags=re.S))
        terms += [term for field in fields
                  for term in (f"offsetof({struct}, {field})", f"sizeof((({struct}*)0)->{field})")]
        if fields[0] != "size":
            terms.append(f"sizeof({struct})")
    # A prototype that differs from the header's is an error.
    prototypes = "".join(re.findall(r"\nVIC_API [^;]*;", text))
    prints = "".join(f'printf("{term} = %lld\\n", (long long)({term}));' for term in terms)
    source = f"#include <stdio.h>\n#include <vicinity/cull.h>\n{prototypes}\nint main(void) {{{prints}}}\n"
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["cc", *(f"-I{each}" for each in includes), "-o", f"{folder}/layout", "-xc", "-"],
                       input=source, text=True, check=True)
        return set(subprocess.check_output(f"{folder}/layout", text=True).splitlines())


def options(*command, program="vicinity"):
    text = run(*command, "--help", program=program).stdout
    lines = {" ".join([program, *command, option])
             for names in re.findall(r"^  (-\S+)", text, flags=re.M) for option in names.split(",")}
    for name in re.findall(r"^  (\w\S*)", text.partition("Subcommands:")[2].split("\n\n")[0], flags=re.M):
        lines |= options(*command, name)
    return lines


def json_fields(value, path):
    if isinstance(value, list):
        return {field for each in value for field in json_fields(each, path + "[]")}
    if isinstance(value, dict):
        return {field for key, each in value.items()
                for field in {f"{path}.{key}"} | json_fields(each, f"{path}.{key}")}
    return set()


def python_names(name, value):
    lines = {f"python {name}"}
    if isinstance(value, enum.Enum):
        return {f"python {name} = {value.value}"}
    if inspect.isfunction(value):
        return lines | {f"python {name}({each})" for each in inspect.signature(value).parameters} - {
            f"python {name}(self)"}
    if inspect.isclass(value):
        members = {*vars(value), *getattr(value, "__annotations__", ()), *getattr(value, "__members__", ())}
        for member in members - {each for each in members if each.startswith("_")}:
            lines |= python_names(f"{name}.{member}", getattr(value, member, None))
    return lines


def names(site):
    """Of options, JSON fields, metrics and the Python package. The site has a release's world."""
    game = site.connect(overlay="save")
    game.add_viewer().move((64, 20, 64))
    game.settle()
    lines = options() | options(program="vicinityd")
    for name in vicinity.__all__:
        lines |= python_names(name, getattr(vicinity, name))
    for command in ("info", "status", "areas", "check", "why area town", "overlay list"):
        lines |= json_fields(site.cli(*command.split()), f"json {command} ")
    metrics = run("-w", site.world, "metrics").stdout
    return lines | {f"metric {each}" for each in re.findall(r"^# TYPE (vicinity_.*)", metrics, flags=re.M)}
