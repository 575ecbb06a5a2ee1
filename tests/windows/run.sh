#!/usr/bin/env bash
# Sets our Windows clients up in each way that a player can, and runs them under Wine.
#
#   run.sh BUILD_FOLDER 32|64
set -Eeuo pipefail

build=$1
bits=$2
package=$build/windows
clients=$build/win$bits/clients
ptxvk=$build/bin/ptxvk
scratch=$(mktemp -d)
export WINEPREFIX=$scratch/prefix
if ((bits == 32)); then
  libraries=$package/x86 nvapi=nvapi.dll system=$WINEPREFIX/drive_c/windows/syswow64 other_bits=64
else
  libraries=$package/x64 nvapi=nvapi64.dll system=$WINEPREFIX/drive_c/windows/system32 other_bits=32
fi
launcher=$libraries/ptxvk-launch.exe
# Wine has its own C++ runtime, which the validation layer cannot use.
unset PTXVK_VALIDATE
trap 'wineserver -k || true; rm -rf "$scratch"' EXIT
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2; tail -n 20 output ptxvk.log >&2' ERR

# Starts a test in a new folder, which holds the clients that are named.
scenario() {
  echo "$1"
  shift
  cd "$(mktemp -d "$scratch/Spiele é 游戏.XXXX")"
  (cd "$clients" && cp PhysXDevice.dll "$@" "$OLDPWD")
  export WINEDLLOVERRIDES=
}

run() { wine "$@" 2>&1 | tr -d '\r' >output; }
said() { grep -qF -- "$1" output; }
logged() { grep -qF -- "$1" ptxvk.log; }
contents() { find "$1" -maxdepth 1 -type f ! -name output ! -name ptxvk.log -print0 | sort -z | xargs -0 cksum; }

# Does as the command says.
install_in() {
  "$ptxvk" install "$1" >output
  WINEDLLOVERRIDES=$(sed -n 's/^  WINEDLLOVERRIDES="\(.*\)" %command%$/\1/p' output)
}

expect_status() {
  local wanted=$1 status=0
  shift
  "$@" || status=$?
  ((status == wanted))
}

export LC_ALL=C.UTF-8
mkdir "$WINEPREFIX"
wineserver --persistent
WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' wine wineboot --init

scenario "Without ptxvk, physics stays on the CPU" game.exe
expect_status 3 run game.exe

scenario "The drop-in reaches both loads, and leaves the game's own nvapi as it was" game.exe
before=$(contents .)
install_in .
run game.exe
said "$bits-bit physics: GPU"
said "nvapi: none"
said "input: 0"
logged "loaded by dinput8.dll"
logged "offered device 0"
"$ptxvk" uninstall . >output
[[ $(contents .) == "$before" ]]

for name in version winmm; do
  scenario "It works as $name.dll" game.exe
  cp "$libraries"/{nvcuda.dll,"$nvapi"} .
  cp "$libraries/ptxvk-loader.dll" $name.dll
  WINEDLLOVERRIDES=$name=n,b run game.exe
  logged "loaded by $name.dll"
done

scenario "It calls the mod that it has replaced" game.exe
cp "$libraries"/{nvcuda.dll,"$nvapi"} .
cp "$libraries/ptxvk-loader.dll" dinput8.dll
cp "$clients/other.dll" dinput8.dll.before-ptxvk
install_in .
run game.exe
said "input: 77"

scenario "The game still gets the system's nvapi, and PhysX gets ours" game.exe
cp "$clients/other.dll" "$system/$nvapi"
install_in .
run game.exe
said "nvapi: real"
rm "$system/$nvapi"

scenario "The launcher passes on arguments and the exit status" game.exe
run "$launcher" game.exe 'two words' '%PATH%'
said "argument: two words"
said "argument: %PATH%"
said "nvapi: none"
logged "loaded by the launcher"
expect_status 42 run "$launcher" cmd /c exit 42
expect_status 2 run "$launcher" absent.exe
said "cannot start absent.exe"

scenario "It empties a long log, unless the user has named the file" game.exe
truncate --size 2M ptxvk.log named.log
run "$launcher" game.exe
logged "loaded by the launcher"
(($(stat --format %s ptxvk.log) < 1 << 20))
PTXVK_LOG=named.log run "$launcher" game.exe
(($(stat --format %s named.log) > 2 << 20))

scenario "It follows a child of the other architecture, and that one's child" game.exe
mkdir other
cp "$build/win$other_bits"/clients/{game.exe,PhysXDevice.dll} other
run "$launcher" game.exe --start 'other\game.exe'
said "$other_bits-bit physics: GPU"
run "$launcher" 'other\game.exe' --start '.\game.exe'
said "$bits-bit physics: GPU"

scenario "The launcher and the drop-in work together" game.exe
install_in .
run "$launcher" game.exe
said "physics: GPU"

scenario "A prefix serves every program in it, and keeps its own nvapi" game.exe driver-client.exe
cp "$clients/other.dll" "$system/$nvapi"
before=$(contents "$system")
install_in "$WINEPREFIX"
run game.exe
said "nvapi: real"
echo "Export tables, mapped memory and unserved functions work"
run driver-client.exe
said "All checks passed."
"$ptxvk" uninstall "$WINEPREFIX" >output
[[ $(contents "$system") == "$before" ]]
rm "$system/$nvapi"

scenario "Programs that import the libraries run beside them"
run "$libraries/ptxvk-cuda-check.exe"

scenario "A core steps a fluid and a cloth, and the reference agrees" core.exe {sort,fluid,cloth}.ptx
cp "$libraries"/cudart*.dll .
PTXVK_CAPTURE=saved PTXVK_CAPTURE_LAUNCHES=1-5 run "$launcher" core.exe cudart*.dll
said "All checks passed."
logged "kernels are running on"
if grep -e 'cuInit has not' -e 'not supported' ptxvk.log; then false; fi
"$ptxvk" compare saved/suite.json --device reference >output
said "5 passed"

scenario "The Windows program examines, installs and uninstalls" game.exe
before=$(contents .)
expect_status 1 run "$package/ptxvk.exe" doctor .
said "Physics would run on"
said "does not load ptxvk yet"
run "$package/ptxvk.exe" install game.exe
WINEDLLOVERRIDES=dinput8=n,b run game.exe
run "$package/ptxvk.exe" uninstall .
[[ $(contents .) == "$before" ]]
