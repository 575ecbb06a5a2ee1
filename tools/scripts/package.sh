# shellcheck shell=bash disable=SC2154
# Part of tools/dev: makes the packages, each with the licences of all that is in it.

# volk's header ends with its licence.
write_volk_license() {
  mkdir -p "$1/volk"
  sed -n '/Copyright (c)/,/\*\//p' "$(volk_folder)/volk.h" >"$1/volk/LICENSE"
}

run_cpack() { (cd "$1" && cpack -B "$build" >&2 && rm -rf "$build/_CPack_Packages"); }

package_linux() {
  need_commands dpkg-shlibdeps:dpkg-dev file:file
  rm -rf "$build/licenses"
  cp -r "$prefix/licenses" "$build/licenses"
  write_volk_license "$build/licenses"
  run_cpack "$build"
}

package_windows() {
  local licenses=$build/win32/licenses sources=$deps/sources file package
  rm -rf "$licenses"
  mkdir "$licenses"
  cp -r "$prefix"/licenses/{cli11,libvulkan-headers,nlohmann_json,vulkan-memory-allocator,xxhash} "$licenses"
  write_volk_license "$licenses"
  for file in fmtlib/LICENSE.rst glslang/LICENSE.txt libzstd/LICENSE lz4/lib/LICENSE; do
    install -D -m 644 -t "$licenses/${file%%/*}" "$sources/$file"
  done
  # The compiler's own libraries are linked in.
  for package in mingw-w64-common gcc-mingw-w64-base; do
    install -D -m 644 -t "$licenses/$package" "/usr/share/doc/$package/copyright"
  done
  run_cpack "$build/win32"
}
