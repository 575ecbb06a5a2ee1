#pragma once

#include <string_view>

// Standard error. Threads may call these at once.
namespace ptxvk::cli {

/// Prints "ptxvk: " and a message of one or more lines.
void printMessage(std::string_view message);
void printDiagnostics(std::string_view text);

/// One line that is rewritten as work goes on, if standard error is a terminal.
void showProgress(size_t done, size_t total, std::string_view current);
void clearProgress();

}  // namespace ptxvk::cli
