#!/usr/bin/env bash
# Holds a profile against one of Mesa's GPU drivers, which compiles kernels and runs none.
#
#   check.sh DRIVER:CHIP PROFILE
set -Eeuo pipefail

driver=$1
profile=$2
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
suites=$here/../conformance
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2; tail -n 20 errors >&2' ERR
cd "$scratch"

ptxvk() { "$here/../../tools/dev" on "$driver" ptxvk "$@" 2>errors; }
inspect() { ptxvk inspect --device 0 --target "$profile" "$@"; }

echo "The driver has all that the profile says, and builds valid pipelines"
inspect "$suites"/{physics,compute}/*.ptx >/dev/null
if grep 'ptxvk: warning' errors; then false; fi

echo "It takes the runtime's own shaders, memory and commands"
ptxvk run "$suites/physics/physics.json" --filter cloth --out results >/dev/null

if [[ $driver == radv:* ]]; then
  RADV_DEBUG=asm,cs inspect "$here/kernels.ptx" >/dev/null
  # A file for each kernel, in the module's order.
  awk '/^BB0:/ { ++count } count { print > "kernel" count }' errors
  echo "Loops that only wait still read, and branch backwards"
  for kernel in kernel1 kernel4; do
    grep -qE '(global|flat|buffer|ds)_(load|read)' $kernel
    grep -qE 's_c?branch.*; bf..ff' $kernel
  done
  echo "Loads after a barrier pass the cache by"
  grep -E '(global|flat|buffer)_load' kernel2 >loads
  if grep -vE 'glc|scope:SCOPE_(SE|DEV)' loads; then false; fi
  echo "The clock has 64 bits: it is the device's, or a counter where the profile has none"
  [[ $profile == portable ]] || grep -qiE 'realtime' kernel3
  if grep -i 'getreg' kernel3; then false; fi
elif [[ $driver != nvk:* ]]; then
  echo "Loops that only wait are still there"
  inspect "$here/kernels.ptx" | awk '/^  kernel/ { name = $2 } /Loops:/ && $2 > 0 { print name }' >looping
  grep -qx waitForPredecessor looping
  grep -qx waitForWarp looping
fi
