#!/usr/bin/env bash
# Compares a few shaders with the copies in this folder, which show what the output looks like.
# With PTXVK_UPDATE_GOLDEN=1 it rewrites those instead.
set -euo pipefail

ptxvk=$1
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

check() {
  local module=$1 kernel=$2
  "$ptxvk" translate "$here/../conformance/$module.ptx" --kernel "$kernel" --target nvidia -o "$scratch"
  [[ ${PTXVK_UPDATE_GOLDEN:-} != 1 ]] || cp "$scratch"/*/"$kernel.comp" "$here"
  diff -u "$here/$kernel.comp" "$scratch"/*/"$kernel.comp"
}

check legacy/saxpy _Z5saxpyifPKfPf
check physics/grid.32 hashCells
check physics/reduce.32 blockBounds

# The README shows a kernel and its shader in two columns.
columns=$(sed -n '/^\.entry scale/,/^}/p' "$here/../../README.md")
{
  printf '.version 4.1\n.target sm_30\n.address_size 32\n'
  cut -d '|' -f 1 <<<"$columns"
} >"$scratch/readme.ptx"
"$ptxvk" translate "$scratch/readme.ptx" -o "$scratch"
diff -u <(sed -n 's/^[^|]*| //p' <<<"$columns") <(sed -n '/^void main/,$p' "$scratch/readme/scale.comp")
