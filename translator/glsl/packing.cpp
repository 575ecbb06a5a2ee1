#include "translator/glsl/packing.h"

namespace ptxvk::glsl {

std::vector<std::string> packWords(Thread& thread, std::span<const ir::Operand> parts) {
  const uint32_t width = ir::widthOf(parts[0].type);
  std::vector<std::string> words;
  for (size_t i = 0; i < parts.size(); ++i) {
    const std::string bits = thread.read(parts[i], bitsScalar(parts[i].type));
    if (width == 64) {
      words.push_back(call("uint", {bits}));
      words.push_back(call("uint", {bits + " >> 32"}));
    } else if (const size_t shift = i * width % 32; shift == 0) {
      words.push_back(bits);
    } else {
      words.back() += fmt::format(" | {} << {}", bits, shift);
    }
  }
  return words;
}

void unpackWords(Thread& thread, std::span<const ir::Operand> parts,
                 const std::vector<std::string>& words) {
  const uint32_t width = ir::widthOf(parts[0].type);
  for (size_t i = 0; i < parts.size(); ++i) {
    const std::string& word = words[i * width / 32];
    const size_t shift = i * width % 32;
    if (width == 64) {
      thread.write(parts[i], {fmt::format("packUint2x32(uvec2({}, {}))", word, words[2 * i + 1]),
                              Scalar::U64});
    } else {
      thread.write(parts[i], {shift == 0 ? word : fmt::format("{} >> {}", group(word), shift)});
    }
  }
}

std::vector<std::string> componentsOf(const std::string& vector, size_t length) {
  if (length == 1) return {vector};
  std::vector<std::string> components;
  for (size_t i = 0; i < length; ++i) components.push_back(vector + '.' + "xyzw"[i]);
  return components;
}

}  // namespace ptxvk::glsl
