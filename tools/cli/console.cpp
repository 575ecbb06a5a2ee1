#include "tools/cli/console.h"

#include <fmt/format.h>
#include <unistd.h>

namespace ptxvk::cli {
namespace {

/// Returns the cursor to the left and clears the line.
std::string_view eraser() { return isatty(STDERR_FILENO) != 0 ? "\r\033[K" : ""; }

}  // namespace

void printDiagnostics(std::string_view text) { fmt::print(stderr, "{}{}", eraser(), text); }

void printMessage(std::string_view message) {
  printDiagnostics(fmt::format("ptxvk: {}{}", message, message.ends_with('\n') ? "" : "\n"));
}

void showProgress(size_t done, size_t total, std::string_view current) {
  if (!eraser().empty()) printDiagnostics(fmt::format("[{}/{}] {:.60}", done + 1, total, current));
}

void clearProgress() { printDiagnostics(""); }

}  // namespace ptxvk::cli
