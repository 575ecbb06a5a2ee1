#!/usr/bin/env bash
# Takes a Python, a build folder and a destination, and makes the wheel of what is already built.
set -euo pipefail

python=$1 build=$2 destination=$3
source_folder=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

cmake --install "$build" --component python --strip --prefix "$stage" >/dev/null
(cd "$source_folder" && cp --parents CMakeLists.txt LICENSE docs/python.md pyproject.toml "$stage")
"$python" -m pip wheel --quiet --no-build-isolation --no-deps --no-index --wheel-dir "$destination" \
  -C wheel.cmake=false -C wheel.platlib=true -C wheel.packages=ptxvk "$stage"
