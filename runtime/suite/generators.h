#pragma once

#include <functional>

#include "runtime/suite/node.h"

namespace ptxvk::runtime::suite {

/// What makes `count` elements as the "range", "uniform" or "normal" of `object` describes, or else
/// null. Random values are those of `numpy.random.RandomState(seed)`, so a script can make them
/// too. Throws `InputError`.
std::function<Bytes()> generatorOf(const Node& object, ir::Type type, uint64_t count);

}  // namespace ptxvk::runtime::suite
