#pragma once

#include <functional>
#include <map>
#include <optional>

#include "runtime/core/launch_shape.h"
#include "runtime/files/files.h"
#include "runtime/files/inputs.h"
#include "runtime/images/texture_description.h"

// The suite format, which docs/suites.md describes.
namespace ptxvk::runtime::suite {

/// The sides of an array in C order, as NumPy has them.
using Shape = std::vector<uint64_t>;

/// The keys that give contents. An object has at most one of them.
inline constexpr const char* kContentKeys[] = {"file",  "values",  "fill",
                                               "range", "uniform", "normal"};

/// Some bytes: what `produce` returns, or else part of a file, or else `first` and then `fill`.
struct Contents {
  uint64_t size = 0;
  std::filesystem::path file{};
  uint64_t offset = 0;
  Bytes first{};
  uint8_t fill = 0;
  /// Generates them, or reads and converts `file`.
  std::function<Bytes()> produce{};

  [[nodiscard]] bool isFillOnly() const { return file.empty() && first.empty() && !produce; }
  [[nodiscard]] Bytes load() const;
};

struct Buffer {
  ir::Type type;
  Contents contents;
  /// Where the pointers in a captured case take it to be.
  std::optional<uint64_t> address{};
  /// Empty for a plain list of elements.
  Shape shape{};
};

struct Image {
  TexelFormat format;
  Extent extent;
  Contents contents;
  /// The levels that serve as surfaces, and the handle that each must have, or 0 for any.
  std::map<uint32_t, uint32_t> surfaces{};

  /// Layers, faces, slices, rows, texels and channels. One with several levels is a list of texels.
  [[nodiscard]] Shape shape() const;
};

struct Texture {
  /// The name of an image, or else of a buffer, which the fields after `sampling` describe.
  std::string source;
  bool viewsImage = false;
  Sampling sampling{};
  uint64_t offset = 0;
  TexelFormat format{};
  Extent extent{};
  uint32_t pitch = 0;
  /// The handle that it must have, or 0 for any.
  uint32_t handle = 0;
};

/// An argument, or the value of a variable.
struct Value {
  enum class Kind : uint8_t { Literal, Buffer, Texture, Surface, Struct };

  Kind kind = Kind::Literal;
  Bytes bytes{};
  uint32_t alignment = 1;
  std::string name{};
  /// In a buffer, or the level of a surface.
  uint64_t offset = 0;
  std::vector<Value> members{};
  /// Of a number.
  ir::Type type = ir::Type::None;
};

struct Launch {
  std::string kernel;
  LaunchShape shape;
  std::vector<Value> arguments;
  bool isTimed = true;
};

/// A finite float passes within any one of these.
struct Tolerance {
  std::optional<double> ulp;
  std::optional<double> absolute;
  std::optional<double> relative;
};

/// Of a buffer, an image or one of the module's variables.
struct Expectation {
  std::string name;
  bool isImage = false;
  bool isVariable = false;
  ir::Type type = ir::Type::None;
  std::optional<Contents> reference;
  Tolerance tolerance;
  /// Empty for a plain list of elements.
  Shape shape{};
  /// The reference has more precision than `type`, and holds a double for each element.
  bool hasWideReference = false;

  [[nodiscard]] Shape shapeFor(uint64_t bytes) const {
    return shape.empty() ? Shape{bytes / ir::sizeOf(type)} : shape;
  }
};

/// One file, or a list whose modules are all linked.
struct ModuleFiles {
  std::vector<std::filesystem::path> paths;
  bool areLinked = false;

  bool operator==(const ModuleFiles&) const = default;
  bool operator<(const ModuleFiles& other) const {
    return std::tie(paths, areLinked) < std::tie(other.paths, other.areLinked);
  }
  [[nodiscard]] Input read() const {
    return areLinked ? readAndLink(paths) : readInput(paths.at(0));
  }
};

struct Case {
  std::string name;
  ModuleFiles module;
  std::map<std::string, Buffer> buffers;
  std::map<std::string, Image> images;
  std::map<std::string, Texture> textures;
  std::map<std::string, Value> globals;
  std::vector<Launch> launches;
  std::vector<Expectation> expectations;
};

struct Suite {
  std::vector<Case> cases;
  /// Some of its cases are in a log, as those of a capture are.
  bool hasLog = false;
  /// One for each key that was not understood.
  std::vector<std::string> warnings;
};

enum class References : uint8_t {
  Required,
  IfPresent,
  /// As that, but their files need not exist yet.
  Planned,
  Ignored,
};

/// Reads and checks a whole suite. Throws `InputError` with the place and the cause.
Suite readSuite(const std::filesystem::path& path, References references);

}  // namespace ptxvk::runtime::suite
