#!/usr/bin/env bash
# Runs the demo in a fresh copy of the checkout, with no micromamba, mamba or conda on the path.
# It builds everything again, in the folder given or in a temporary one.
set -euo pipefail

source_folder=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
scratch=${1:-$(mktemp -d)}
(($# > 0)) || trap 'rm -rf "$scratch"' EXIT
trap 'echo "failed: $BASH_COMMAND" >&2' ERR

mkdir -p "$scratch/checkout"
(cd "$source_folder" && git ls-files -z | xargs -0 cp -p --parents -t "$scratch/checkout")
# Packages that the set-up installs must be found too, so the system's folders stay.
export PATH=/usr/sbin:/usr/bin
if type -P micromamba || type -P mamba || type -P conda; then false; fi
unset PTXVK_VALIDATE VK_ADD_DRIVER_FILES VK_ADD_LAYER_PATH
cd "$scratch/checkout"

echo "The demo sets itself up, and agrees with the CPU"
tools/dev demo | tee ../demo.txt
grep -q 'CPU reference: passed' ../demo.txt
test -s build/demo/cloth.png -a ! -e .deps/conda

echo "The command runs a suite"
tools/dev exec ptxvk compare tests/conformance/physics/physics.json

echo "The tests say what they need"
if tools/dev test 2>../refusal.txt; then false; fi
grep -q 'install micromamba' ../refusal.txt
