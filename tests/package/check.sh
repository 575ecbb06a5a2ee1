#!/usr/bin/env bash
# Packs the build in the folder given, unpacks it elsewhere, and uses it in each way that a user can.
set -euo pipefail

build=$1
source_folder=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "failed: $BASH_COMMAND" >&2' ERR
cd "$scratch"

cpack --config "$build/CPackConfig.cmake" -G TGZ >/dev/null
tar -xf ptxvk-*.tar.gz
mv ptxvk-*/ moved-é
package=$scratch/moved-é
examples=$package/share/doc/ptxvk/examples
# Only the driver comes from outside. Its validation layer would need the build's C++ runtime.
unset PTXVK_VALIDATE
loader=$(sed -n 's/^Vulkan_LIBRARY:FILEPATH=//p' "$build/CMakeCache.txt")
mkdir system
ln -s "$loader" system/libvulkan.so.1
export LD_LIBRARY_PATH=$scratch/system

echo "It runs with an empty environment, on its own libraries and the system's"
env -i "$package/bin/ptxvk" translate "$examples/settle.ptx" -o shaders
test -s shaders/settle/settle.spv
find "$package" -type f \( -name '*.so*' -o -path '*/bin/*' \) -exec env -i /usr/bin/ldd {} + >libraries
grep -q "$package/.*libglslang" libraries
if grep ' => ' libraries | grep -v -e " => $package/" -e ' => /lib' -e ' => /usr/lib'; then false; fi

echo "Only the C API is exported"
diff <(nm -D --defined-only "$package/lib/libptxvk.so" | awk '$2 != "A" {sub(/@.*/, "", $3); print $3}' | sort) \
  <(grep -ohP '^\w.* \Kptxvk_\w+(?=\()' "$package"/include/*.h | sort)

echo "A program runs on the stand-in libraries"
printf 'int cuInit(int);\nint main(void) { return cuInit(0); }\n' >cuda.c
gcc cuda.c "$package/lib/ptxvk/cuda/libcuda.so.1" -o cuda
"$package/bin/ptxvk" exec -- ./cuda

echo "A survey finds its suites, and ends in its time"
timeout 120 "$package/bin/ptxvk" survey --seconds 30 >/dev/null
grep -q '^passed .* compare defaults/' ptxvk-survey.txt
grep -q 'compare flow/' ptxvk-survey.txt

echo "pkg-config finds it"
# shellcheck disable=SC2162 # pkg-config escapes with backslashes.
LC_ALL=C read -a flags < <(PKG_CONFIG_PATH=$package/lib/pkgconfig pkg-config --cflags --libs ptxvk)
gcc -std=c99 -pedantic -Wall -Werror "$examples/library/main.c" "${flags[@]}" -o with-pkg-config
./with-pkg-config "$examples/settle.ptx"

echo "The plain Vulkan examples build and run, with no library of ptxvk"
cmake -S "$examples/plain_vulkan" -B plain -G Ninja \
  -DCMAKE_PREFIX_PATH="$package;$(dirname "$loader")/.." >/dev/null
cmake --build plain >/dev/null
plain/settle-with-plain-vulkan plain/settle_shaders/settle
plain/skin-with-plain-vulkan

echo "find_package finds it, and shaders are made again when their source changes"
mkdir game
cp "$examples/settle.ptx" "game/my kernels.ptx"
# Both of these would be ptx_a_b_c.
sed 's/entry settle/entry b_c/' "$examples/settle.ptx" >game/a.ptx
sed 's/entry settle/entry c/' "$examples/settle.ptx" >game/a_b.ptx
cat >game/CMakeLists.txt <<EOF
cmake_minimum_required(VERSION 3.22)
project(game C)
find_package(ptxvk 0.1 REQUIRED)
add_subdirectory("$examples/library" library)
ptxvk_add_shaders(shaders SOURCES "my kernels.ptx" a.ptx a_b.ptx)
add_executable(game game.c)
target_link_libraries(game PRIVATE shaders)
EOF
printf '#include "%s.h"\n' "my kernels" a a_b >game/game.c
printf 'int main(void) { return ptx_my_20kernels_settle_spirv[0] != 0x07230203; }\n' >>game/game.c
cmake -S game -B game/build -G Ninja -DCMAKE_PREFIX_PATH="$package" >/dev/null
cmake --build game/build
game/build/game
game/build/library/settle-with-library "$examples/settle.ptx"
sed -i 's/entry settle/entry renamed/' "game/my kernels.ptx"
cmake --build game/build --target shaders
test -f "game/build/shaders/my kernels/renamed.spv" -a ! -e "game/build/shaders/my kernels/settle.spv"

# Building it all again would take minutes.
echo "As a subproject it has the same targets and function, and no tests"
sed -i "s|find_package.*|include(FetchContent)\nFetchContent_Declare(ptxvk SOURCE_DIR \"$source_folder\")\nFetchContent_MakeAvailable(ptxvk)|" \
  game/CMakeLists.txt
cmake -S game -B game/fetched -G Ninja -DPTXVK_FETCH_LIBRARIES=OFF \
  -DCMAKE_PREFIX_PATH="$(dirname "$loader")/.." >/dev/null
ninja -C game/fetched -t commands >steps
grep -q 'bin/ptxvk translate' steps
if grep -F "$source_folder/tests/" steps; then false; fi
