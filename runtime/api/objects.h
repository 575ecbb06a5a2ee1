#pragma once

#include <deque>
#include <list>

#include "runtime/api/call.h"
#include "runtime/core/module.h"
#include "runtime/images/textures.h"

struct ptxvk_module {
  ptxvk_context& context;
  /// A binary may hold several. A name means the first that has it.
  std::deque<ptxvk::runtime::Module> parts{};
  /// The variables that have been looked up: the block and the size of each.
  std::map<ptxvk_pointer, std::pair<ptxvk::runtime::Allocation*, uint64_t>> variables{};
};

/// It owns all that is made from it.
struct ptxvk_context {
  ptxvk_context(const ptxvk::runtime::Options& options, const ptxvk::vulkan::DeviceInfo& device)
      : runtime(options, device) {
    runtime.translation.fixesBindings = false;
  }

  ptxvk::runtime::Context runtime;
  std::map<ptxvk_pointer, std::unique_ptr<ptxvk::runtime::Allocation>> allocations;
  std::map<ptxvk_handle, std::unique_ptr<ptxvk::runtime::Image>> images;
  std::map<ptxvk_handle, std::unique_ptr<ptxvk::runtime::Texture>> textures;
  std::list<ptxvk_module> modules;
  /// For the images that are no surfaces. A kernel that is given one reads zero.
  ptxvk_handle nextImageHandle = ptxvk::kImageHandles;
};

namespace ptxvk::api {

/// A place in an allocation.
struct Place {
  runtime::Allocation& memory;
  uint64_t offset;
};

/// Throws `InputError` unless the bytes lie within one allocation or variable.
Place placeOf(ptxvk_context& context, ptxvk_pointer pointer, uint64_t size);

/// The first part that defines it, or else the last.
runtime::Module& partWithVariable(ptxvk_module& module, std::string_view name);

}  // namespace ptxvk::api
