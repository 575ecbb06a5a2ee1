#include "translator/shader/ir/module.h"

#include <mutex>
#include <unordered_set>

namespace ptxvk::shader {

ValueId Function::add(Instruction instruction) {
  values.push_back(std::move(instruction));
  return ValueId{static_cast<uint32_t>(values.size() - 1)};
}

ValueId Function::addLeaf(Instruction leaf) {
  const uint64_t key =
      leaf.is(Op::Input) ? std::hash<std::string_view>()(leaf.name) : leaf.immediate;
  for (auto [entry, end] = leaves_.equal_range(key); entry != end; ++entry) {
    const Instruction& known = (*this)[entry->second];
    if (known.op == leaf.op && known.type == leaf.type && known.immediate == leaf.immediate &&
        known.name == leaf.name)
      return entry->second;
  }
  return leaves_.emplace(key, add(std::move(leaf)))->second;
}

BlockId Function::addBlock() {
  blocks.emplace_back();
  return BlockId{static_cast<uint32_t>(blocks.size() - 1)};
}

std::string_view intern(const std::string& name) {
  static std::mutex mutex;
  static std::unordered_set<std::string> names;
  const std::scoped_lock lock(mutex);
  return *names.insert(name).first;
}

}  // namespace ptxvk::shader
