#!/usr/bin/env bash
# Takes a Python and a build folder. Installs that build's wheel elsewhere, and runs the example.
set -euo pipefail

python=$1 build=$2
source_folder=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "failed: $BASH_COMMAND" >&2' ERR
cd "$scratch"

"$source_folder/python/make_wheel.sh" "$python" "$build" .
"$python" -m pip install --quiet --no-index --no-deps --root-user-action ignore --target site ptxvk-*.whl

echo "It has its types, and the licences of what it holds"
ls site/ptxvk/{py.typed,_native.pyi,licenses/{glslang,nanobind,robin-map,volk}/LICENSE*} site/*.dist-info/licenses/LICENSE

echo "It needs no library but its own and the system's"
env -i /usr/bin/ldd site/ptxvk/_native*.so >libraries
grep -q "$scratch/.*libglslang" libraries
if grep ' => ' libraries | grep -v -e " => $scratch/" -e ' => /lib' -e ' => /usr/lib'; then false; fi

echo "The example passes"
cp -r "$source_folder/examples/python" example
# Only the driver comes from outside.
mkdir system
ln -s "$(sed -n 's/^Vulkan_LIBRARY:FILEPATH=//p' "$build/CMakeCache.txt")" system/libvulkan.so.1
env -u PTXVK_VALIDATE LD_LIBRARY_PATH="$scratch/system" PYTHONPATH="$scratch/site" "$python" -m pytest -q example
