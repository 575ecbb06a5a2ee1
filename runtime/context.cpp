#include "runtime/context.h"

#include <cstring>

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
    : math(options.math),
      device_(restrictedDevice(options)),
      queue_(device_),
      pool_(queue_, options.poolBytes),
      fault_(device_, sizeof(Fault), vulkan::Memory::Readback) {
  target = targetOf(device_.info());
  if (options.profile) target.restrictTo(*options.profile);
  std::memset(fault_.mapped().data(), 0, sizeof(Fault));
  probeFloats(queue_, target);
}

// The members after the queue go first, and work may still be using them.
Context::~Context() { device_.table().vkDeviceWaitIdle(device_.get()); }

ImageTable& Context::images() { return images_ ? *images_ : images_.emplace(queue_); }

Fault Context::takeFault() {
  queue_.finish();
  Fault fault{};
  std::memcpy(&fault, fault_.mapped().data(), sizeof(fault));
  std::memset(fault_.mapped().data(), 0, sizeof(fault));
  return fault;
}

void Context::synchronize() {
  const Fault fault = takeFault();
  if (fault == Fault::Trap) throw KernelError("a kernel executed 'trap'");
  if (fault != Fault::None)
    throw KernelError("a kernel accessed a surface out of range, in .trap mode");
}

}  // namespace ptxvk::runtime
