#!/usr/bin/env bash
# A part of scripts/test-clean, which runs in its new root.
set -euo pipefail

cp -r /share/vicinity /vicinity
cd /vicinity
scripts/demo 2>/tmp/demo.log || { tail -n 30 /tmp/demo.log && exit 1; }
test -s build/demo-world.png
scripts/test --quiet --output-log /tmp/test.log 2>/tmp/setup.log || { tail -n 60 /tmp/{setup,test}.log && exit 1; }
grep 'tests passed' /tmp/test.log
