# shellcheck shell=bash disable=SC2154
# Part of tools/dev: fetches what a build needs.

library_packages=(
  cli11=2.7.2 fmt=12.2.0 glslang=16.6.0 libvulkan-headers=1.4.341.0 lz4-c=1.10.0 nlohmann_json=3.12.0
  spirv-tools=2026.4 vulkan-memory-allocator=3.3.0 xxhash=0.8.3 zstd=1.5.7
)
test_packages=(
  gtest=1.18.0 libpng=1.6.59 libvulkan-loader=1.4.341.0 mesa-lavapipe=26.2.3
  vulkan-validation-layers=1.4.341.0 zlib=1.3.2
)
# From version 22, clang-tidy passes over the system's headers, and so takes less than half the time.
lint_packages=(clang-22=22.1.0 clang-tools=22.1.0)

has() { command -v "$1" >/dev/null; }

apt_install() {
  local sudo=()
  has apt-get || fail "please install your distribution's equivalents of: $*"
  if ((EUID != 0)); then
    has sudo || fail "please run as root: apt-get install $*"
    sudo=(sudo)
  fi
  echo "Installing $*" >&2
  "${sudo[@]}" apt-get update -qq >&2
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2
}

# Each argument is COMMAND:PACKAGE.
need_commands() {
  local pair missing=()
  for pair; do
    has "${pair%:*}" || missing+=("${pair#*:}")
  done
  ((${#missing[@]} == 0)) || apt_install "${missing[@]}"
}

conda_manager() { type -P micromamba || type -P mamba || type -P conda; }

# Takes a folder and then what it should hold.
is_set_up() { [[ -f $1/ptxvk-packages && $(<"$1/ptxvk-packages") == "$*" ]]; }

# Without conda, Debian's packages serve for building and running, though not for the tests.
uses_conda() {
  conda_manager >/dev/null || is_set_up "$prefix" "${library_packages[@]}" "${test_packages[@]}"
}

# Takes a folder and then the packages. Their licences go into its licenses/.
install_from_conda() {
  local folder=$1 manager package record unpacked
  is_set_up "$@" && return
  manager=$(conda_manager) ||
    fail "this command takes its tools from conda-forge, so please install micromamba (or mamba or" \
      "conda); demo, build, exec, dlls, wine and libraries work without"
  [[ ! -e $folder || -d $folder/conda-meta ]] || fail "$folder exists, and is not a conda environment"
  echo "Installing libraries from conda-forge into $folder" >&2
  rm -rf "$folder"
  "$manager" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "${@:2}" >&2
  mkdir "$folder/licenses"
  for package in "${library_packages[@]}"; do
    for record in "$folder/conda-meta/${package/=/-}"-*.json; do
      [[ -f $record ]] || continue
      unpacked=$(sed -n 's/.*"extracted_package_dir": *"\([^"]*\)".*/\1/p' "$record")
      cp -r "$unpacked/info/licenses" "$folder/licenses/${package%=*}"
    done
  done
  echo "$*" >"$folder/ptxvk-packages"
}

set_up_conda_packages() { install_from_conda "$prefix" "${library_packages[@]}" "${test_packages[@]}"; }
set_up_lint_packages() { install_from_conda "$deps/lint" "${lint_packages[@]}"; }

# conda-forge's "volk" is an unrelated library.
volk_folder() { if [[ -f /usr/include/volk.c ]]; then echo /usr/include; else echo "${VULKAN_SDK:-}/include/volk"; fi; }
has_volk() { [[ -f $(volk_folder)/volk.c ]]; }

set_up() {
  need_commands g++:g++ cmake:cmake ninja:ninja-build
  if uses_conda; then
    has_volk || apt_install libvulkan-volk-dev
  else
    need_commands xz:xz-utils
    need_packages libpng-dev
    set_up_sources_in "$deps/sources"
  fi
  set_up_driver
}

set_up_driver() { if uses_conda; then set_up_conda_packages; else set_up_debian_lavapipe; fi; }

# For a build as part of another project, which must not change the system.
set_up_libraries_in() {
  if [[ ! -d $1/conda-meta ]] && { [[ -f $1/ptxvk-packages ]] || ! conda_manager >/dev/null; }; then
    set_up_sources_in "$1"
    return
  fi
  install_from_conda "$1" "${library_packages[@]}"
  if ! has_volk && [[ ! -f $1/include/volk.c ]]; then
    unpack_sources "$1/src" vulkan-volk
    cp "$1"/src/vulkan-volk/volk.[ch] "$1/include"
  fi
}
