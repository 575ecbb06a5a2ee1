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

# Wine comes from this Debian release, and so do the sources that are built for Windows.
debian_suite=trixie
# Debian has MinHook only as a part of Mumble.
source_packages=(fmtlib glslang libzstd lz4 mumble)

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

# Takes a folder and then the packages. Their licences go into its licenses/.
install_from_conda() {
  local folder=$1 manager package record unpacked stamp=$1/ptxvk-packages
  [[ -f $stamp && $(<"$stamp") == "$*" ]] && return
  for manager in micromamba mamba conda ""; do
    has "$manager" && break
  done
  [[ -n $manager ]] ||
    fail "please install micromamba (or mamba or conda), which fetches the libraries from conda-forge"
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
  echo "$*" >"$stamp"
}

set_up_conda_packages() { install_from_conda "$prefix" "${library_packages[@]}" "${test_packages[@]}"; }
set_up_lint_packages() { install_from_conda "$deps/lint" "${lint_packages[@]}"; }

# conda-forge's "volk" is an unrelated library.
volk_folder() { if [[ -f /usr/include/volk.c ]]; then echo /usr/include; else echo "${VULKAN_SDK:-}/include/volk"; fi; }
has_volk() { [[ -f $(volk_folder)/volk.c ]]; }

set_up() {
  need_commands g++:g++ cmake:cmake ninja:ninja-build
  has_volk || apt_install libvulkan-volk-dev
  set_up_conda_packages
}

# Takes a folder and then lines such as "deb-src trixie", and sets the array `apt` to an apt-get that
# knows only those, on the system's own Debian mirror. Its state lies in the folder, so the system's
# lists stay as they are and nothing is installed.
use_private_apt() {
  local state=$1 entry mirror keyring=/usr/share/keyrings/debian-archive-keyring.gpg
  shift
  has apt-get || fail "Debian's packages are fetched with apt-get, which is missing"
  [[ -f $keyring ]] || apt_install debian-archive-keyring
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m 1 '/debian/$' || true)
  mkdir -p "$state"/{lists,archives}/partial
  : >"$state/status"
  for entry; do
    echo "${entry% *} [signed-by=$keyring] ${mirror:-http://deb.debian.org/debian} ${entry#* } main"
  done >"$state/sources.list"
  apt=(apt-get -qq -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=-
    -o Dir::State::Lists="$state/lists" -o Dir::State::status="$state/status" -o Dir::Cache="$state"
    -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)"
    -o APT::Architectures="${architectures:-amd64}")
  "${apt[@]}" update >&2
}

# Takes a folder and then Debian's source packages, and unpacks each there.
unpack_sources() {
  local folder=$1 state=$1/apt package apt
  shift
  use_private_apt "$state" "deb-src $debian_suite"
  (cd "$state" && "${apt[@]}" source --download-only --tar-only "$@" >&2)
  for package; do
    mkdir -p "$folder/$package"
    tar -xf "$state/$package"_*.orig.tar.?z -C "$folder/$package" --strip-components=1
  done
  rm -rf "$state"
}

# For a build as part of another project, which must not change the system.
set_up_libraries_in() {
  install_from_conda "$1" "${library_packages[@]}"
  if ! has_volk && [[ ! -f $1/include/volk.c ]]; then
    unpack_sources "$1/src" vulkan-volk
    cp "$1"/src/vulkan-volk/volk.[ch] "$1/include"
  fi
}

set_up_sources() {
  local sources=$deps/sources wanted="$debian_suite ${source_packages[*]} ${library_packages[*]}"
  [[ -f $sources/ptxvk-packages && $(<"$sources/ptxvk-packages") == "$wanted" ]] && return
  echo "Fetching the sources of ${source_packages[*]} into $sources" >&2
  rm -rf "$sources"
  unpack_sources "$sources" "${source_packages[@]}"
  mv "$sources/mumble/3rdparty/minhook" "$sources"
  rm -rf "$sources/mumble"
  # Only these, because the other headers beside them are Linux's.
  mkdir "$sources/include"
  cp -r "$prefix"/include/{CLI,nlohmann,vk_video,vma/vk_mem_alloc.h,vulkan,xxhash.h} \
    "$(volk_folder)"/volk.[ch] "$sources/include"
  echo "$wanted" >"$sources/ptxvk-packages"
}
