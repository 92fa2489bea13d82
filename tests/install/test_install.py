"""What is installed and bundled, used as a game's build would. scripts/test-clean tries the packages."""

import configparser
import os
import re
import shlex
import shutil
import socket
import subprocess

import numpy
import pytest

from harness import start
from rig import ask, import_heights
from support import BUILD, ROOT


def call(*line, **options):
    done = subprocess.run(list(map(str, line)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """It is moved after the install."""
    folder = tmp_path_factory.mktemp("install")
    for component in ("runtime", "dev", "daemon", "import"):
        call("cmake", "--install", BUILD, "--prefix", folder / "first", "--component", component)
    yield (folder / "first").rename(folder / "moved")
    shutil.rmtree(folder)


@pytest.fixture
def game(site):
    """The folder of a game's source, beside a world whose heights are x + 1000 z."""
    import_heights(site, numpy.add.outer(1000 * numpy.arange(257), numpy.arange(257)).astype("<f4"))
    site.cli("stop")
    folder = shutil.copytree(ROOT / "tests/install/game", site.folder / "game")
    shutil.copy(ROOT / "sdk/examples/collision_server.c", folder)
    return folder


def play(site, program, daemon):
    environment = {"VICINITY_RUNTIME_DIR": os.environ["VICINITY_RUNTIME_DIR"]}
    assert "(7, 200): height 200007" in call(program, site.world, 7, 200, env=environment)
    pid = site.cli("status")["pid"]
    assert os.path.samefile(f"/proc/{pid}/exe", daemon)
    return pid


def test_a_game_builds_with_find_package(site, game, prefix):
    call("cmake", "-G", "Ninja", "-S", game, "-B", game / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    call("cmake", "--build", game / "build")
    play(site, game / "build/game", prefix / "bin/vicinityd")


def test_a_game_builds_with_pkg_config(site, game, prefix):
    environment = os.environ | {"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    flags = shlex.split(call("pkg-config", "--cflags", "--libs", "vicinity-cull", env=environment))
    flags.append(f"-Wl,-rpath,{prefix}/lib")
    call("cc", "-std=c99", game / "collision_server.c", *flags, "-o", game / "game")
    play(site, game / "game", prefix / "bin/vicinityd")
    call("cc", "-std=c99", ROOT / "sdk/cull/examples/look_around.c", *flags, "-lm", "-o", game / "look")


def test_the_moved_programs_find_each_other(site, game, prefix):
    environment = {"VICINITY_RUNTIME_DIR": os.environ["VICINITY_RUNTIME_DIR"]}
    call(prefix / "bin/vicinity", "-w", site.world, "export", "terrain", game / "out.r32", env=environment)
    assert numpy.fromfile(game / "out.r32", "<f4")[258] == 1001
    assert str(BUILD) not in call("ldd", *(prefix / "bin").iterdir(), *(prefix / "lib").glob("*.so"))


@pytest.mark.parametrize("name", ["vicinity", "vicinity_cull"])
def test_a_library_has_a_soname_and_exports_only_its_own_functions(prefix, name):
    library = prefix / f"lib/lib{name}.so"
    assert f"soname: [lib{name}.so.1]" in call("readelf", "-d", library)
    symbols = call("nm", "-D", "--defined-only", "--format=just-symbols", library).split()
    assert len(symbols) > 10 and all(symbol.startswith("vic_") for symbol in symbols)
    assert not re.search("rocksdb|gdal", call("ldd", library))


def test_within_a_games_build_it_asks_for_neither_rocksdb_nor_gdal(game):
    call("cmake", "-G", "Ninja", "-S", game, "-B", game / "build", "-DVICINITY_URL=unused",
         f"-DFETCHCONTENT_SOURCE_DIR_VICINITY={ROOT}")
    steps = call("ninja", "-C", game / "build", "-t", "commands")
    assert "libvicinity.so" in steps and "vicinityd" not in steps
    assert not re.search("RocksDB|GDAL|CLI11", (game / "build/CMakeCache.txt").read_text())


def test_a_bundle_runs_on_its_own_libraries(site, game, prefix):
    folder = site.folder / "my game"
    call(ROOT / "scripts/bundle", site.folder / "bundle", env=os.environ | {"VICINITY_BUILD_DIR": str(BUILD)})
    (site.folder / "bundle").rename(folder)
    call("cc", game / "collision_server.c", f"-I{prefix}/include", f"-L{folder}", "-lvicinity",
         "-Wl,-rpath,$ORIGIN", "-o", folder / "game")
    pid = play(site, folder / "game", folder / "vicinityd")
    with open(f"/proc/{pid}/maps") as maps:
        loaded = set(re.findall(r" (/.*)/(lib[\w+-]+)[^/]*\.so", maps.read()))
    assert (str(folder), "librocksdb") in loaded
    assert {name for place, name in loaded if place != str(folder)} <= {
        "libc", "libm", "libdl", "libpthread", "librt", "libresolv", "libstdc++", "libgcc_s"}
    assert all(str(folder) in line for line in call("ldd", folder / "game").splitlines() if "grpc" in line)
    assert (folder / "licences/vicinity").exists()


def test_an_engine_with_its_own_protobuf_loads_and_unloads_the_sdk_twice(site, game):
    host = BUILD / "tests/vicinity_protobuf_host"
    assert call(host, BUILD / "lib/libvicinity.so", site.world).splitlines() == ["x: 21"] * 2


def test_the_command_of_the_systemd_unit_serves_and_says_so(site, prefix):
    unit = configparser.ConfigParser(strict=False, interpolation=None)
    unit.read(prefix / "lib/systemd/system/vicinityd@.service")

    def setting(name):
        text = unit["Service"][name].replace("$VICINITY_OPTIONS", "").replace("%i", "island")
        return text.replace("%S", f"{site.folder}/state").replace("%t", f"{site.folder}/run")

    (site.folder / "run" / setting("RuntimeDirectory")).mkdir(parents=True)
    (site.folder / "state" / setting("StateDirectory")).mkdir(parents=True)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as supervisor:
        supervisor.bind(str(site.folder / "notify"))
        supervisor.settimeout(60)
        environment = dict([setting("Environment").split("=")], PATH=str(prefix / "bin"),
                           NOTIFY_SOCKET=str(site.folder / "notify"))
        daemon = start(site, setting("ExecStart").split(), env=environment, stderr=subprocess.DEVNULL)
        assert supervisor.recv(100) == b"READY=1"
    assert ask("--address", f"unix:{site.folder}/run/vicinity/island/socket", "status")["pid"] == daemon.pid
