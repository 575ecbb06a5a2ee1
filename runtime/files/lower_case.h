#pragma once

#include <cctype>
#include <string>

namespace ptxvk::runtime {

inline std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

}  // namespace ptxvk::runtime
