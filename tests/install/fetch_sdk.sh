#!/usr/bin/env bash
# A part of scripts/test-clean, which runs in its new root. It has the packages that docs/installing.md lists.
set -euo pipefail

apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends g++ cmake ninja-build git pkg-config \
  libgrpc++-dev libprotobuf-dev protobuf-compiler protobuf-compiler-grpc libabsl-dev libglm-dev libhwy-dev \
  liblz4-dev libxxhash-dev >/dev/null
cp -r /share/vicinity/tests/install/game /game
cp /share/vicinity/sdk/examples/collision_server.c /game
cd /game
cmake -G Ninja -B build --log-level=WARNING -DVICINITY_URL=file:///share/vicinity
cmake --build build | tail -n 1
# It runs as far as it can without a daemon.
{ build/game absent 0 0 2>&1 || true; } | grep 'There is no world'
