# shellcheck shell=bash disable=SC2154
# Part of tools/dev: cross-builds for Windows, and runs what it has built under Wine.

wine_root=$deps/wine

# Debian has MinHook only as a part of Mumble.
set_up_windows_sources() {
  local sources=$deps/sources
  set_up_sources_in "$sources"
  [[ -d $sources/minhook ]] && return
  unpack_sources "$sources" mumble
  mv "$sources/mumble/3rdparty/minhook" "$sources"
  rm -rf "$sources/mumble"
}

configure_windows() {
  need_commands cmake:cmake ninja:ninja-build i686-w64-mingw32-g++-posix:g++-mingw-w64-i686-posix \
    x86_64-w64-mingw32-g++-posix:g++-mingw-w64-x86-64-posix clang++-14:clang-14 xz:xz-utils
  set_up_windows_sources
  local bits
  for bits in 32 64; do
    # The driver's compiler takes most of a first launch, so more than -O1 would only slow the build.
    [[ -f $build/win$bits/build.ninja ]] ||
      cmake -S "$root" -B "$build/win$bits" -G Ninja --toolchain "$root/cmake/mingw$bits.cmake" \
        -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE="-O1 -DNDEBUG" \
        -DPTXVK_SOURCES="$deps/sources" -DPTXVK_WARNINGS_AS_ERRORS=ON >&2
  done
}

# Leaves in build/windows what the zip holds.
build_windows() {
  configure_windows
  local bits
  for bits in 32 64; do cmake --build "$build/win$bits" --parallel "$(nproc)" >&2; done
  rm -rf "$build/windows"
  for bits in 32 64; do cmake --install "$build/win$bits" --prefix "$build/windows" >/dev/null; done
  gather_windows_licenses "$build/windows/licenses"
}

# A 64-bit Wine that also runs 32-bit programs, in its WoW64 mode. That needs no 32-bit Linux
# libraries and no display. It brings its own C library, so it runs on any distribution.
set_up_wine() {
  local stamp=$wine_root/ptxvk-packages state=$wine_root/apt file apt
  [[ -f $stamp && $(<"$stamp") == "$debian_suite" ]] && return
  need_commands patchelf:patchelf
  echo "Unpacking Wine into $wine_root" >&2
  rm -rf "$wine_root"
  architectures=amd64,i386 use_private_apt "$state" "deb $debian_suite"
  "${apt[@]}" install --download-only --no-install-recommends -y wine64 libvulkan1 >&2
  (cd "$state/archives" && "${apt[@]}" download libwine:i386 >&2)
  printf '%s\0' "$state"/archives/*.deb | xargs -0 -P "$(nproc)" -I {} dpkg-deb -x {} "$wine_root"
  rm -rf "$state"

  local usr=$wine_root/usr
  local libraries=$usr/lib/x86_64-linux-gnu
  mv "$usr/lib/i386-linux-gnu/wine/i386-windows" "$libraries/wine"
  rm -rf "$usr/lib/i386-linux-gnu"
  # What the package's own installation does: Wine loads only libraries with this mark from there.
  for file in i686:i386 x86_64:x86_64; do
    cp "$usr/${file%:*}-w64-mingw32/lib/zlib1.dll" "$libraries/wine/${file#*:}-windows"
    printf 'Wine builtin DLL\0' |
      dd of="$libraries/wine/${file#*:}-windows/zlib1.dll" bs=1 seek=64 conv=notrunc status=none
  done
  for file in wine64 wineserver64; do
    patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" --force-rpath \
      --set-rpath "$libraries" "$usr/lib/wine/$file"
  done
  ln -sf wineserver64 "$usr/lib/wine/wineserver"
  ln -s . "$usr/share/wine/wine"
  mkdir "$wine_root/bin"
  ln -s ../usr/lib/wine/wineserver64 "$wine_root/bin/wineserver"
  cat >"$wine_root/bin/wine" <<'EOF'
#!/bin/sh
usr=$(dirname "$(readlink -f "$0")")/../usr
export LD_LIBRARY_PATH="$usr/lib/x86_64-linux-gnu" WINESERVER="$usr/lib/wine/wineserver64"
export WINEDEBUG="${WINEDEBUG--all}"
exec "$usr/lib/wine/wine64" "$@"
EOF
  chmod +x "$wine_root/bin/wine"
  echo "$debian_suite" >"$stamp"
}
