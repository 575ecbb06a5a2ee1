#include "runtime/api/call.h"

#include <fmt/ranges.h>

#include "runtime/core/error.h"
#include "runtime/files/inputs.h"
#include "translator/limits.h"
#include "vulkan/error.h"

namespace ptxvk::api {
namespace {

using runtime::InputError;

/// Of a fixed size, since running out of memory must be reported too.
thread_local std::array<char, 16384> lastError{};

ptxvk_result fail(ptxvk_result result, std::string_view why) {
  lastError[why.copy(lastError.data(), lastError.size() - 1)] = '\0';
  return result;
}

}  // namespace

ptxvk_result guarded(const std::function<void()>& work) noexcept {
  try {
    work();
    return PTXVK_SUCCESS;
  } catch (const runtime::KernelError& error) {
    return fail(PTXVK_ERROR_KERNEL, error.what());
  } catch (const runtime::PoolError& error) {
    return fail(PTXVK_ERROR_MEMORY, error.what());
  } catch (const vulkan::OutOfMemory& error) {
    return fail(PTXVK_ERROR_MEMORY, error.what());
  } catch (const std::bad_alloc&) {
    return fail(PTXVK_ERROR_MEMORY, "the host is out of memory");
  } catch (const vulkan::Error& error) {
    return fail(PTXVK_ERROR_DEVICE, error.what());
  } catch (const std::exception& error) {
    return fail(PTXVK_ERROR_INPUT, error.what());
  }
}

void require(const void* pointer, std::string_view name) {
  if (pointer == nullptr) throw InputError(fmt::format("'{}' must not be null", name));
}

std::string_view textOf(const char* text, std::string_view name) { return &given(text, name); }

std::span<const uint8_t> bytesAt(const void* data, size_t size) {
  if (size != 0) require(data, "data");
  return {static_cast<const uint8_t*>(data), size};
}

runtime::Options optionsFrom(const ptxvk_options* options) {
  runtime::Options result;
  if (options == nullptr) return result;
  if (options->struct_size != sizeof(ptxvk_options))
    throw InputError(
        "the options must start from PTXVK_DEFAULT_OPTIONS of this version or an older one");
  if ((options->flags & ~uint32_t{PTXVK_NO_CACHE | PTXVK_FIXED_BINDINGS | PTXVK_FULL_TEXTURES |
                                  PTXVK_ANY_BLOCK_WIDTH}) != 0)
    throw InputError(fmt::format("the flags {:#x} are unknown", options->flags));
  result.translation.suitsAnyBlockWidth = (options->flags & PTXVK_ANY_BLOCK_WIDTH) != 0;
  if (options->device != nullptr) result.device = options->device;
  if (options->target != nullptr) result.profile = profileNamed(options->target);
  if (options->target != nullptr && !result.profile) {
    throw InputError(fmt::format("the target is '{}', and must be one of {}", options->target,
                                 fmt::join(profileNames(), ", ")));
  }
  if (options->math != nullptr) {
    const std::optional<MathMode> math = mathModeNamed(options->math);
    if (!math)
      throw InputError(
          fmt::format("math is '{}', and must be exact, standard or fast", options->math));
    result.translation.math = *math;
  }
  if (options->pool_bytes != 0) result.poolBytes = options->pool_bytes;
  if (options->stack_bytes != 0) {
    if (options->stack_bytes < limits::kSmallestStack ||
        options->stack_bytes > limits::kLocalBytesPerThread) {
      throw InputError(fmt::format("stack_bytes must be from {} to {}", limits::kSmallestStack,
                                   limits::kLocalBytesPerThread));
    }
    result.translation.stackBytes = options->stack_bytes;
  }
  result.usesCache = (options->flags & PTXVK_NO_CACHE) == 0;
  result.translation.fixesBindings = (options->flags & PTXVK_FIXED_BINDINGS) != 0;
  result.translation.hasFullTextures = (options->flags & PTXVK_FULL_TEXTURES) != 0;
  return result;
}

namespace {

runtime::Input inputOf(const ptxvk_source* source) {
  const auto& [name, data, size] = given(source, "source");
  const std::span<const uint8_t> bytes = bytesAt(data, size);
  runtime::Input input =
      runtime::inputFrom({bytes.begin(), bytes.end()}, name == nullptr ? "source" : name);
  if (input.isIncomplete) throw InputError(fmt::to_string(fmt::join(input.notes, "\n")));
  return input;
}

}  // namespace

std::vector<runtime::Program> programsIn(const ptxvk_source* sources, size_t count, bool links) {
  std::vector<runtime::Input> inputs;
  require(sources, "source");
  for (size_t i = 0; i < count; ++i) inputs.push_back(inputOf(&sources[i]));
  runtime::Input input = links ? runtime::linkInputs(std::move(inputs)) : std::move(inputs[0]);
  std::vector<runtime::Program> programs;
  programs.reserve(input.modules.size());
  for (runtime::Input::Module& module : input.modules)
    programs.emplace_back(std::move(module.source));
  return programs;
}

}  // namespace ptxvk::api

const char* ptxvk_last_error() { return ptxvk::api::lastError.data(); }

const char* ptxvk_version() { return PTXVK_VERSION; }
