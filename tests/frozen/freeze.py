"""Records what this version promises in tests/frozen/VERSION. See "Compatibility" in docs/architecture.md."""

import json
import os
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

import interfaces
import specimen
import vicinity
from rig import Service, ask, other_world, run
from support import BUILD, Site


def make_worlds(site):
    site.cli("apply", specimen.write_sources(site.folder / "sources"))
    with vicinity.connect(site.world, overlay="draft") as designer:
        specimen.commit_an_edit(designer)
    site.cli("pack", site.folder / "pack")
    with vicinity.connect(other_world(site, "saves"), base=site.folder / "pack", overlay="save") as game:
        specimen.play(game)
    ask("-w", site.folder / "saves", "stop")
    site.cli("stop")
    # Killed, so that the overlay is only in the log.
    service = Service(site)
    with vicinity.connect(address=service.address, overlay="save") as game:
        specimen.play(game)
    site.cli("overlay", "export", "save", site.folder / "overlay")
    site.cli("backup", site.folder / "backup")
    with vicinity.connect(address=service.address, overlay="last") as game:
        game.submit(vicinity.Edit().write_heights(64, 64, [[99]])).wait()
    service.kill()


def anonymous(entry):
    entry.uid = entry.gid = entry.mtime = 0
    entry.uname = entry.gname = ""
    return entry


def freeze(release, site):
    make_worlds(site)
    with tarfile.open(release / "worlds.tar.xz", "w:xz") as archive:
        for name in ("world", "pack", "saves", "backup", "sources", "overlay"):
            archive.add(site.folder / name, name, filter=anonymous)
    for overlay in ("base", "save"):
        found = specimen.findings(site.world, overlay)
        lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(value)}" for name, value in found.items())
        (release / f"{overlay}.json").write_text(f"{{\n{lines}\n}}\n")

    (release / "vicinity").mkdir()
    for name, include in interfaces.HEADERS.items():
        shutil.copy(include / "vicinity" / name, release / "vicinity")
    (release / "protocol.bin").write_bytes(interfaces.descriptor())
    for name, lines in {"names": interfaces.names(site), "symbols": interfaces.symbols()}.items():
        (release / f"{name}.txt").write_text("".join(line + "\n" for line in sorted(lines)))


def main():
    release = Path(__file__).parent / run("--version").stdout.split()[-1]
    if release.exists():
        sys.exit(f"{release} exists, and a release never changes. Raise the version in CMakeLists.txt.")
    with tempfile.TemporaryDirectory() as runtime:
        os.environ |= {"VICINITY_RUNTIME_DIR": runtime, "VICINITY_LIBRARY": str(BUILD / "lib/libvicinity.so")}
        with Site() as site:
            (site.folder / "release").mkdir()
            freeze(site.folder / "release", site)
            shutil.copytree(site.folder / "release", release)
    print(f"Commit {release}.")


if __name__ == "__main__":
    main()
