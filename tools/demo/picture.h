#pragma once

#include <filesystem>
#include <span>

#include "tools/demo/cloth.h"

namespace cloth {

/// Draws the cloth, the ball and the floor into a PNG file.
void writePicture(const std::filesystem::path& path, const Settings& settings,
                  std::span<const Point> positions);

}  // namespace cloth
