#include "runtime/context.h"

#include "runtime/devices.h"
#include "runtime/error.h"
#include "runtime/probe.h"
#include "vulkan/instance.h"

namespace ptxvk::runtime {
namespace {

vulkan::DeviceInfo restrictedDevice(const Options& options) {
  const std::vector<vulkan::DeviceInfo>& devices = vulkan::Instance::get().devices();
  vulkan::DeviceInfo device = devices[chooseDevice(devices, options.device)];
  if (options.profile) {
    (allFeatures() - options.profile->features).forEach([&](Feature feature) {
      device.features.erase(nameOf(feature));
    });
  }
  return device;
}

}  // namespace

Context::Context(const Options& options)
    : translation(options.translation),
      print([output = options.output](std::string_view text) {
        std::fwrite(text.data(), 1, text.size(), output);
      }),
      device_(restrictedDevice(options)),
      queue_(device_),
      pool_(queue_, options.poolBytes),
      status_(device_) {
  target = targetOf(device_.info());
  if (options.profile) target.restrictTo(*options.profile);
  probeFloats(queue_, target);
}

// The members after the queue go first, and work may still be using them.
Context::~Context() { device_.table().vkDeviceWaitIdle(device_.get()); }

ImageTable& Context::images() { return images_ ? *images_ : images_.emplace(queue_); }

std::string Context::finishWork() {
  queue_.finish();
  return status_.collect(pool_, print);
}

void Context::synchronize() {
  if (const std::string fault = finishWork(); !fault.empty()) throw KernelError(fault);
}

}  // namespace ptxvk::runtime
