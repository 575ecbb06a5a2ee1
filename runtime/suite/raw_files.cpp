#include "runtime/suite/raw_files.h"

#include "runtime/files/lower_case.h"

namespace ptxvk::runtime::suite {

std::string whyNotRaw(const std::filesystem::path& path, ir::Type type) {
  constexpr std::pair<std::string_view, std::string_view> kKinds[] = {
      {".npz.", "a zip of NumPy arrays"},
      {".csv.tsv.txt.json.", "text"},
      {".gz.bz2.xz.zst.zip.", "compressed"},
      {".pt.pth.pkl.safetensors.mat.h5.hdf5.", "in another program's format"},
      {".png.jpg.jpeg.bmp.exr.tif.tiff.", "a picture"}};
  const std::string extension = lowerCase(path.extension().string()) + '.';
  // A kernel that takes bytes may be meant to parse or unpack them.
  if (extension.size() == 1 || (ir::sizeOf(type) == 1 && extension != ".npz.")) return "";
  for (const auto& [extensions, kind] : kKinds) {
    if (extensions.find(extension) == std::string_view::npos) continue;
    return path.string() + " is " + std::string(kind) +
           "; save one array with numpy.save, or as raw little-endian elements";
  }
  return "";
}

}  // namespace ptxvk::runtime::suite
