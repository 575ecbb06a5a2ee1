#include "runtime/compile/cache.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "runtime/core/devices.h"
#include "runtime/core/error.h"
#include "runtime/core/module.h"
#include "tools/cli/commands.h"
#include "tools/cli/inputs.h"

namespace ptxvk::cli {

int showCache(bool json) {
  const runtime::Cache cache = runtime::Cache::standard();
  const auto [entries, bytes] = cache.usage();
  if (json) {
    const nlohmann::ordered_json result{{"folder", cache.folder().string()},
                                        {"entries", entries},
                                        {"bytes", bytes},
                                        {"limitBytes", cache.limitBytes()}};
    fmt::print("{}\n", result.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
  } else if (cache.folder().empty()) {
    fmt::print("The cache is off.\n");
  } else {
    fmt::print("{}: {} entries, {:.1f} of {} MiB\n", cache.folder().string(), entries,
               static_cast<double>(bytes) / (1 << 20), cache.limitBytes() >> 20);
  }
  return kSuccess;
}

int clearCache() {
  const runtime::Cache cache = runtime::Cache::standard();
  cache.trimTo(0);
  if (cache.usage().entries != 0)
    throw runtime::InputError("cannot remove the entries of " + cache.folder().string());
  return showCache(false);
}

int warmCache(TranslateArguments arguments, const std::string& device) {
  if (runtime::Cache::standard().folder().empty())
    throw runtime::InputError("the cache is off; set PTXVK_CACHE_DIR");
  runtime::Context context(
      {.device = device, .translation = arguments.options, .poolBytes = runtime::kSmallestPool});
  arguments.target = context.target;
  arguments.options = context.translation;
  int status = translate(arguments);
  // Every kernel's first translation is the one without.
  if (std::exchange(arguments.options.reachesPinned, false) && status == kSuccess)
    status = translate(arguments);
  size_t pipelines = 0;
  if (status <= kFailure) {
    context.translation.reachesPinned = false;
    forEachModule(arguments, [&](runtime::Input::Module& module) {
      pipelines +=
          runtime::Module(context, runtime::Program(std::move(module.source))).buildRemembered();
      return kSuccess;
    });
  }
  if (pipelines != 0)
    fmt::print("Built {} pipelines that earlier runs have launched.\n", pipelines);
  showCache(false);
  return status;
}

}  // namespace ptxvk::cli
