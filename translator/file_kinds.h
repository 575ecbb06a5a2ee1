#pragma once

#include <string_view>

namespace ptxvk {

/// What a file is and what to do, as in "UTF-16; save it as UTF-8", if it is one of the kinds that
/// get passed by mistake for text. Otherwise empty.
std::string_view whyNotText(std::string_view contents);

/// The same, for the one kind that passes for binary data too.
std::string_view whyNotData(std::string_view contents);

}  // namespace ptxvk
