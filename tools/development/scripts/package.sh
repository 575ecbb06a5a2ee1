# shellcheck shell=bash disable=SC2154
# Part of tools/dev: makes the packages, each with the licences of all that is in it.

gather_windows_licenses() {
  local licenses=$1 package
  cp -r "$deps/sources/licenses" "$licenses"
  install -D -m 644 -t "$licenses/minhook" "$deps/sources/minhook/LICENSE.txt"
  # The compiler's own libraries are linked in.
  for package in mingw-w64-common gcc-mingw-w64-base; do
    install -D -m 644 -t "$licenses/$package" "/usr/share/doc/$package/copyright"
  done
}

package_linux() {
  need_commands dpkg-shlibdeps:dpkg-dev file:file
  (cd "$build" && cpack >&2 && rm -rf _CPack_Packages)
}

package_wheel() {
  "$root/python/make_wheel.sh" "$python" "$build" "$build" >&2
  echo "Wrote" "$build"/ptxvk-*.whl >&2
}

package_windows() {
  local name
  name=$("$build/bin/ptxvk" --version | tr ' ' -)-windows
  rm -rf "${build:?}/$name"
  cp -r "$build/windows" "$build/$name"
  (cd "$build" && cmake -E tar cf "$name.zip" --format=zip "$name" && rm -rf "$name")
  echo "Wrote $build/$name.zip" >&2
}
