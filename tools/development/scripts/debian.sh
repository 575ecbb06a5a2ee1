# shellcheck shell=bash disable=SC2154
# Part of tools/dev: takes libraries and lavapipe from Debian, for Windows and where there is no conda.

# Wine comes from this Debian release, and so do the libraries that are built along with ptxvk.
debian_suite=trixie
source_packages=(fmtlib glslang libzstd lz4)
header_packages=(
  libcli11-dev libvulkan-dev libvulkan-memory-allocator-dev libvulkan-volk-dev libxxhash-dev nlohmann-json3-dev
)

need_packages() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} == 0)) || apt_install "${missing[@]}"
}

# Takes a folder and then lines such as "deb-src trixie", and sets the array `apt` to an apt-get that
# knows only those, on the system's own Debian mirror. Its state lies in the folder, so the system's
# lists stay as they are and nothing is installed. It takes no package to be there, unless
# `installed` names a status file of dpkg's.
use_private_apt() {
  local state=$1 entry mirror keyring=/usr/share/keyrings/debian-archive-keyring.gpg
  shift
  has apt-get || fail "Debian's packages are fetched with apt-get, which is missing"
  [[ -f $keyring ]] || apt_install debian-archive-keyring
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m 1 '/debian/$' || true)
  mkdir -p "$state"/{lists,archives}/partial
  cat "${installed:-/dev/null}" >"$state/status"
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

# Only these are copied, because a packager's other headers may be for Linux alone.
unpack_headers() {
  local folder=$1 state=$1/apt package apt
  use_private_apt "$state" "deb $debian_suite"
  (cd "$state" && "${apt[@]}" download "${header_packages[@]}" >&2)
  for package in "${header_packages[@]}"; do
    dpkg-deb -x "$state/$package"_*.deb "$state"
    install -D -m 644 -t "$folder/licenses/$package" "$state/usr/share/doc/$package/copyright"
  done
  mkdir "$folder/include"
  cp -r "$state"/usr/include/{CLI,nlohmann,vk_video,vk_mem_alloc.h,volk.c,volk.h,vulkan,xxhash.h} "$folder/include"
  rm -rf "$state"
}

# Fills a folder for cmake/source_dependencies.cmake. The licences go into its licenses/.
set_up_sources_in() {
  local folder=$1 file wanted=("$1" "$debian_suite" "${source_packages[@]}" "${header_packages[@]}")
  is_set_up "${wanted[@]}" && return
  [[ ! -e $folder || -f $folder/ptxvk-packages ]] || fail "$folder exists, and was not made by tools/dev"
  echo "Fetching the libraries' sources from Debian into $folder" >&2
  rm -rf "$folder"
  # The empty file lets a later run replace what an interrupted one has left.
  install -D -m 644 /dev/null "$folder/ptxvk-packages"
  unpack_sources "$folder" "${source_packages[@]}"
  unpack_headers "$folder"
  for file in fmtlib/LICENSE.rst glslang/LICENSE.txt libzstd/LICENSE lz4/lib/LICENSE; do
    install -D -m 644 -t "$folder/licenses/${file%%/*}" "$folder/$file"
  done
  # The notice of Vulkan's headers refers to it.
  cp /usr/share/common-licenses/Apache-2.0 "$folder/licenses/libvulkan-dev"
  echo "${wanted[*]}" >"$folder/ptxvk-packages"
}

# Debian 12's own lavapipe is too old. The one from its backports is only unpacked, because
# installing it would also replace the drivers of the user's desktop.
set_up_debian_lavapipe() {
  if ! grep -qsx VERSION_CODENAME=bookworm /etc/os-release; then
    need_packages libvulkan1 mesa-vulkan-drivers
    return
  fi
  local folder=$deps/lavapipe file apt
  local state=$folder/apt manifest=$folder/lavapipe.json
  need_packages libvulkan1
  is_set_up "$folder" bookworm-backports && return
  need_commands patchelf:patchelf
  echo "Unpacking lavapipe from Debian's backports into $folder" >&2
  rm -rf "$folder"
  installed=/var/lib/dpkg/status use_private_apt "$state" "deb bookworm" "deb bookworm-backports"
  # This also fetches those of its libraries that the system lacks.
  "${apt[@]}" install --download-only --reinstall --no-install-recommends -y \
    mesa-vulkan-drivers/bookworm-backports >&2
  for file in "$state"/archives/*.deb; do dpkg-deb -x "$file" "$state"; done
  mv "$state/usr/lib/x86_64-linux-gnu" "$folder/lib"
  find "$folder/lib" -name 'libvulkan_*' ! -name libvulkan_lvp.so -delete
  rm -rf "$state"
  # shellcheck disable=SC2016
  patchelf --force-rpath --set-rpath '$ORIGIN' "$folder/lib/libvulkan_lvp.so"
  echo '{"file_format_version": "1.0.1",
    "ICD": {"api_version": "1.4.0", "library_path": "./lib/libvulkan_lvp.so"}}' >"$manifest"
  echo "$folder bookworm-backports" >"$folder/ptxvk-packages"
}
