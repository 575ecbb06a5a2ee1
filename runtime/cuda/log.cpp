#include "runtime/cuda/log.h"

#include <cstdio>
#include <mutex>
#include <unordered_set>

#include "runtime/cuda/log_destination.h"
#include "runtime/cuda/results.h"

namespace ptxvk::cuda {
namespace {

constexpr size_t kMostMessages = 10000;

class Log {
 public:
  void write(std::string_view message, bool isDetail) {
    if (isDetail && !destination_.takesDetails) return;
    if (message.ends_with('\n')) message.remove_suffix(1);
    const std::lock_guard lock(mutex_);
    if (seen_.size() == kMostMessages ||
        !seen_.insert(std::hash<std::string_view>{}(message)).second)
      return;
    print(destination_.file, message);
    if (!isDetail && destination_.echoesProblems) print(stderr, message);
  }

 private:
  static void print(std::FILE* file, std::string_view message) {
    std::fprintf(file, "ptxvk: %.*s\n", static_cast<int>(message.size()), message.data());
    std::fflush(file);
  }

  const LogDestination destination_ = openLog();
  std::mutex mutex_;
  std::unordered_set<size_t> seen_;
};

void write(std::string_view message, bool isDetail) noexcept {
  try {
    // Never destroyed: programs call CUDA from the destructors of their own statics.
    static Log& log = *new Log;
    log.write(message, isDetail);
  } catch (const std::exception&) {
    std::fputs("ptxvk: out of memory\n", stderr);
  }
}

/// Whether a result points to a shortcoming of ptxvk or of the machine. The other results come from
/// the program's own mistakes or queries, and real CUDA would return them too.
bool isProblem(Result result) {
  using enum Result;
  for (const Result problem : {OutOfMemory, NoDevice, InvalidImage, NoBinary, InvalidPtx,
                               OutOfResources, NotSupported, Unknown}) {
    if (result == problem) return true;
  }
  return false;
}

Result report(const char* function, Result result, std::string_view reason) noexcept {
  try {
    if (!reason.empty()) write(std::string(function).append(": ") += reason, !isProblem(result));
  } catch (const std::bad_alloc&) {
    write(reason, false);
  }
  return result;
}

}  // namespace

void logProblem(std::string_view message) noexcept { write(message, false); }

void logDetail(std::string_view message) noexcept { write(message, true); }

Result resultOfException(const char* function) noexcept {
  try {
    throw;
  } catch (const Failure& failure) {
    return report(function, failure.result, failure.reason);
  } catch (const std::bad_alloc&) {
    return report(function, Result::OutOfMemory, "the host is out of memory");
  } catch (const std::exception& error) {
    return report(function, Result::Unknown, error.what());
  } catch (...) {
    return report(function, Result::Unknown, "an unknown exception");
  }
}

}  // namespace ptxvk::cuda
