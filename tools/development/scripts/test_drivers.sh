# shellcheck shell=bash disable=SC2030,SC2031,SC2154
# Part of tools/dev: the Vulkan drivers that stand in for GPUs. docs/testing.md says what each shows.

built_mesa=$deps/mesa-built
packaged_mesa=$deps/mesa-packaged
packaged_libraries=$packaged_mesa/usr/lib/x86_64-linux-gnu

# Builds what Debian does not package: lavapipe with wide subgroups, and Intel's idle kernel
# interface. The build's own tools come from the release that this system's C library can run.
build_mesa() (
  local patch=$root/tools/development/scripts/wide_lavapipe.patch stamp=$built_mesa/ptxvk-packages wanted
  wanted=$(cksum <"$patch")
  [[ -f $stamp && $(<"$stamp") == "$wanted" ]] && return
  need_commands patch:patch python3:python3 pkg-config:pkgconf m4:m4 xz:xz-utils
  echo "Building Mesa's test drivers into $built_mesa" >&2
  local work=$built_mesa/work apt file
  local usr=$work/usr libraries=$work/usr/lib/x86_64-linux-gnu
  rm -rf "$built_mesa"
  use_private_apt "$work/apt" "deb bookworm" "deb bookworm-backports" "deb-src $debian_suite-backports"
  cd "$work" || exit
  "${apt[@]}" source --download-only --tar-only mesa
  "${apt[@]}" download llvm-19 llvm-19-dev libllvm19 libz3-4 libdrm-dev libdrm2 libexpat1-dev \
    meson/bookworm-backports python3-{mako,markupsafe,packaging,yaml} bison flex
  for file in *.deb; do dpkg-deb -x "$file" .; done
  sed -i "s|^prefix=/usr|prefix=$usr|" "$libraries"/pkgconfig/{libdrm,expat}.pc
  ln -s "$prefix/bin/glslangValidator" "$usr/bin"
  mkdir mesa
  tar -xf mesa_*.orig.tar.xz -C mesa --strip-components=1
  patch --quiet -d mesa -p1 <"$patch"

  export PATH=$usr/lib/llvm-19/bin:$usr/bin:/usr/bin:/bin LD_LIBRARY_PATH=$libraries
  export PYTHONPATH=$usr/lib/python3/dist-packages PKG_CONFIG_PATH=$libraries/pkgconfig
  # Unoptimised, it builds fastest. The kernels' own code comes from LLVM regardless.
  meson setup build mesa --wrap-mode=nodownload -Dbuildtype=plain -Db_ndebug=false -Dc_args=-w -Dplatforms= \
    -Dgallium-drivers= -Dvulkan-drivers=swrast -Dtools=drm-shim,intel -Dvideo-codecs= -Dopengl=false \
    -D{llvm,shared-llvm}=enabled -D{gles1,gles2,glx,egl,gbm,shader-cache,xmlconfig,zstd,zlib}=disabled \
    -D{valgrind,libunwind,lmsensors,spirv-tools,display-info}=disabled >/dev/null
  local products=(src/gallium/targets/lavapipe/libvulkan_lvp.so src/intel/tools/libintel_noop_drm_shim.so)
  ninja -C build --quiet -j "$(nproc)" "${products[@]}"
  cp "${products[@]/#/build/}" "$built_mesa"
  cd "$built_mesa" || exit
  mkdir libraries
  cp -P "$libraries"/lib{LLVM.so,z3.so,drm.so}.* libraries
  # shellcheck disable=SC2016
  patchelf --force-rpath --set-rpath '$ORIGIN/libraries' libvulkan_lvp.so
  rm -rf "$work"
  echo "$wanted" >"$stamp"
)

unpack_mesa() {
  local stamp=$packaged_mesa/ptxvk-packages state=$packaged_mesa/apt apt
  [[ -f $stamp && $(<"$stamp") == "$debian_suite" ]] && return
  echo "Unpacking Mesa's drivers into $packaged_mesa" >&2
  rm -rf "$packaged_mesa"
  use_private_apt "$state" "deb $debian_suite" "deb $debian_suite-backports"
  "${apt[@]}" install --download-only --no-install-recommends -y -t "$debian_suite-backports" \
    mesa-vulkan-drivers mesa-drm-shim
  printf '%s\0' "$state"/archives/*.deb | xargs -0 -P "$(nproc)" -I {} dpkg-deb -x {} "$packaged_mesa"
  rm -rf "$state"
  echo "$debian_suite" >"$stamp"
}

set_up_test_drivers() {
  set_up_conda_packages
  set_up
  need_commands patchelf:patchelf
  build_mesa >&2
  unpack_mesa >&2
}

# Makes a library the only driver that Vulkan sees.
use_driver() {
  local manifest=${1%.so}.json
  if [[ ! -f $manifest ]]; then
    echo "{\"file_format_version\": \"1.0.1\",
      \"ICD\": {\"api_version\": \"1.4.0\", \"library_path\": \"./${1##*/}\"}}" >"$manifest.$$"
    mv "$manifest.$$" "$manifest"
  fi
  export VK_DRIVER_FILES=$manifest MESA_SHADER_CACHE_DISABLE=true
}

# Takes DRIVER:KIND, and then a command.
run_on_driver() {
  local driver=${1%:*} kind=${1#*:} library shim=$packaged_libraries/lib program
  shift
  case $driver:$kind in
    lavapipe:32 | lavapipe:64)
      use_driver "$built_mesa/libvulkan_lvp.so"
      LP_NATIVE_VECTOR_WIDTH=$((kind * 32)) LVP_AS_GPU=1 run_with_tools "$@"
      ;;
    radv:*) library=radeon shim+=amdgpu && export AMDGPU_GPU_ID=$kind ;;
    nvk:*) library=nouveau shim+=nouveau && export NOUVEAU_CHIPSET=$kind NVK_I_WANT_A_BROKEN_VULKAN_DRIVER=1 ;;
    turnip:*) library=freedreno shim+=freedreno && export FD_GPU_ID=$kind ;;
    anv:*) library=intel shim=$built_mesa/libintel && export INTEL_STUB_GPU_PLATFORM=$kind ;;
    *) fail "there is no driver '$driver:$kind'; see docs/testing.md" ;;
  esac
  use_driver "$packaged_libraries/libvulkan_$library.so"
  program=$(PATH=$build/bin:$PATH command -v "$1") || fail "cannot find $1"
  # These drivers need a newer C library, so its loader starts the program.
  run_with_tools "$packaged_libraries/ld-linux-x86-64.so.2" \
    --library-path "$packaged_libraries:/usr/lib/x86_64-linux-gnu" \
    --preload "$packaged_libraries/libdrm.so.2 $packaged_libraries/libdrm_amdgpu.so.1 ${shim}_noop_drm_shim.so" \
    "$program" "${@:2}"
}
