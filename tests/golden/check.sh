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
