#pragma once

#include <nlohmann/json_fwd.hpp>

#include "translator/target/target.h"

namespace ptxvk {

/// The keys of a device in `ptxvk devices --json`.
nlohmann::ordered_json toJson(const Target& target);

/// The reverse. A feature that this version does not know is ignored. Throws `std::exception` for a
/// missing key or a value that no device has.
Target targetFromJson(const nlohmann::ordered_json& json);

}  // namespace ptxvk
