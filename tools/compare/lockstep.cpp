#include "tools/compare/lockstep.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "runtime/core/error.h"
#include "translator/ptx/ir/module.h"

namespace ptxvk::compare {
namespace {

namespace suite = runtime::suite;
using runtime::Bytes;

suite::Tolerance loosestOf(const std::vector<suite::Expectation>& expectations) {
  suite::Tolerance loosest;
  for (const suite::Expectation& expected : expectations) {
    const auto& [ulp, absolute, relative] = expected.tolerance;
    loosest = {std::max(loosest.ulp, ulp), std::max(loosest.absolute, absolute),
               std::max(loosest.relative, relative)};
  }
  return loosest;
}

/// Those of the module's scope that a kernel can write.
std::vector<const ir::Variable*> globalVariablesOf(const ir::Module& module) {
  std::set<ir::VariableId> ofFunctions;
  for (const ir::Function& function : module.functions)
    ofFunctions.insert(function.variables.begin(), function.variables.end());
  std::vector<const ir::Variable*> variables;
  for (ir::VariableId id = 0; id < module.variables.size(); ++id) {
    const ir::Variable& variable = module.variables[id];
    if (variable.isInModuleBlock() && variable.space == ir::Space::Global &&
        !ir::isOpaque(variable.type) && !ofFunctions.contains(id))
      variables.push_back(&variable);
  }
  return variables;
}

uint64_t wordAt(const Bytes& bytes, size_t at, size_t size) {
  uint64_t word = 0;
  std::memcpy(&word, &bytes[at], size);
  return word;
}

}  // namespace

Lockstep::Lockstep(Versions cases, suite::CaseRun& own, suite::CaseRun& other)
    : own_{cases.own, own},
      other_{cases.other, other},
      pointerBytes_(own.executor().program().module().addressSize / 8) {
  listResources();
}

void Lockstep::listResources() {
  for (const auto& [name, buffer] : own_.testCase.buffers) {
    resources_.push_back({.name = name, .type = buffer.type, .shape = buffer.shape});
    toOwn_.add(other_.run.pointerTo(name), buffer.contents.size, own_.run.pointerTo(name));
  }
  for (const auto& [name, image] : own_.testCase.images)
    resources_.push_back(
        {.name = name, .isImage = true, .type = image.format.type, .shape = image.shape()});
  const auto others = globalVariablesOf(other_.run.executor().program().module());
  for (const ir::Variable* variable : globalVariablesOf(own_.run.executor().program().module())) {
    const auto isSame = [&](const ir::Variable* other) {
      return other->name == variable->name && other->size() == variable->size();
    };
    if (std::ranges::none_of(others, isSame)) continue;
    resources_.push_back(
        {.name = variable->name, .isVariable = true, .type = ir::laneOf(variable->type)});
    toOwn_.add(other_.run.executor().addressOf(variable->name), variable->size(),
               own_.run.executor().addressOf(variable->name));
  }
  for (suite::Expectation& resource : resources_) {
    const auto listed =
        std::ranges::find_if(own_.testCase.expectations, [&](const suite::Expectation& e) {
          return e.name == resource.name && e.isImage == resource.isImage &&
                 e.isVariable == resource.isVariable;
        });
    resource.tolerance = listed == own_.testCase.expectations.end()
                             ? loosestOf(own_.testCase.expectations)
                             : listed->tolerance;
    if (listed == own_.testCase.expectations.end()) continue;
    resource.type = listed->type;
    resource.shape = listed->shape;
  }
}

Lockstep::State Lockstep::read(const Side& side) const {
  State state;
  for (const suite::Expectation& resource : resources_) state.push_back(side.run.read(resource));
  return state;
}

void Lockstep::launch(size_t index) {
  const bool isFirst = own_.after.empty();
  for (size_t i = 0; i < own_.after.size(); ++i) {
    Bytes expected = expectedOf(i);
    if (expected != own_.after[i]) own_.run.write(resources_[i], expected);
    own_.after[i] = std::move(expected);
  }
  for (Side* side : {&own_, &other_}) side->before = isFirst ? read(*side) : std::move(side->after);
  latest_ = index;
  runLatest();
}

void Lockstep::rewind() {
  for (Side* side : {&own_, &other_}) {
    for (size_t i = 0; i < resources_.size(); ++i) {
      if (side->before[i] != side->after[i]) side->run.write(resources_[i], side->before[i]);
    }
  }
}

void Lockstep::runLatest() {
  // The other side goes first, because the reference says more about a fault.
  try {
    other_.run.launch({&other_.testCase.launches[latest_], 1});
  } catch (const std::runtime_error& error) {
    throw runtime::KernelError(
        fmt::format("on {}: {}", other_.run.executor().deviceName(), error.what()));
  }
  own_.run.launch({&own_.testCase.launches[latest_], 1});
  for (Side* side : {&own_, &other_}) side->after = read(*side);
}

// The two sides have their own addresses and handles, which memory may hold. So a word counts only
// if the launch changed it, and is right if it points to the same place.
Bytes Lockstep::expectedOf(size_t resource) const {
  const Bytes& found = own_.after[resource];
  Bytes expected = other_.after[resource];
  if (found == expected || resources_[resource].isImage) return expected;
  for (size_t at = 0; at < found.size(); at += pointerBytes_) {
    const size_t size = std::min(pointerBytes_, found.size() - at);
    const uint64_t ours = wordAt(found, at, size);
    const uint64_t theirs = wordAt(expected, at, size);
    if (ours == theirs) continue;
    const uint64_t initial = wordAt(own_.before[resource], at, size);
    const uint64_t right = theirs == wordAt(other_.before[resource], at, size) ? initial
                           : size == 8 || areSamePointer(ours, theirs)         ? toOwn_(theirs)
                                                                               : theirs;
    std::memcpy(&expected[at], &right, size);
  }
  return expected;
}

bool Lockstep::hasChanged(size_t resource) const {
  return own_.before[resource] != own_.after[resource] ||
         other_.before[resource] != other_.after[resource];
}

std::string withBoth(suite::Runner& own, suite::Runner& other, Versions cases,
                     const std::function<void(suite::CaseRun&, suite::CaseRun&)>& work,
                     const SourceFile* module) {
  const auto withOwn = [&](suite::CaseRun& first) {
    bool isSetUp = false;
    const std::string error = other.with(
        cases.other,
        [&](suite::CaseRun& second) {
          isSetUp = true;
          work(first, second);
        },
        module);
    if (!error.empty())
      throw runtime::KernelError(isSetUp ? error
                                         : fmt::format("on {}: {}", other.deviceName(), error));
  };
  return own.with(cases.own, withOwn, module);
}

}  // namespace ptxvk::compare
