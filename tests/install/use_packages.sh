#!/usr/bin/env bash
# A part of scripts/test-clean, which runs in its new root.
set -euo pipefail
install_packages() { DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null; }

apt-get update -qq
install_packages /share/packages/libvicinity*.deb gcc libc6-dev pkg-config cmake make
if dpkg-query -W 'librocksdb*' 'libgdal*' 2>/dev/null | grep -P '\t\d'; then exit 1; fi
cp -r /share/vicinity/tests/install/game /game
cp /share/vicinity/sdk/examples/collision_server.c /game
cd /game
read -ra flags < <(pkg-config --cflags --libs vicinity)
cc -std=c99 collision_server.c "${flags[@]}" -o game
cmake -B build --log-level=WARNING
cmake --build build

install_packages /share/packages/vicinity_*.deb
if dpkg-query -W 'libgdal*' 2>/dev/null | grep -P '\t\d'; then exit 1; fi
vicinity -w island generate --regions 2x2
vicinity -w island stop
./game island 100 100 | grep ': height'

install_packages /share/packages/vicinity-import_*.deb
printf 'ncols 3\nnrows 3\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2 3\n4 5 6\n7 8 9\n' >hill.asc
vicinity -w island import terrain hill.asc
build/game island 1 1 | grep ': height 5'
vicinity -w island stop

install_packages systemd
dpkg-reconfigure vicinity
id vicinity
systemd-analyze verify vicinityd@island.service
systemd-analyze security --offline=true --threshold=20 vicinityd@island.service | tail -n 1
