#include "tools/compare/records.h"

#include <algorithm>

namespace ptxvk::compare {
namespace {

using Data = std::span<const uint8_t>;

constexpr size_t kLargestRecord = 256;

/// One buffer's part of each record.
struct Column {
  Reordered* buffer;
  size_t start;
  size_t size;

  [[nodiscard]] size_t slotCount() const { return (buffer->found.size() - start) / size; }
  [[nodiscard]] size_t offsetOf(size_t slot) const { return start + slot * size; }
  /// Empty past its end.
  [[nodiscard]] std::string_view in(Data data, size_t slot) const {
    if (slot >= slotCount()) return {};
    return {reinterpret_cast<const char*>(data.data()) + offsetOf(slot), size};
  }
};

using Table = std::vector<Column>;

/// The slots in which two versions of a table differ. `pick` gives the two of a buffer.
template <typename Pick>
std::vector<size_t> differingSlots(const Table& table, const Pick& pick) {
  std::vector<size_t> slots;
  for (size_t slot = 0; slot < std::ranges::max(table, {}, &Column::slotCount).slotCount();
       ++slot) {
    const auto differs = [&](const Column& column) {
      const auto [first, second] = pick(*column.buffer);
      return column.in(first, slot) != column.in(second, slot);
    };
    if (std::ranges::any_of(table, differs)) slots.push_back(slot);
  }
  return slots;
}

bool isPermutedOnTheReference(const Table& table) {
  const auto orders = [](const Reordered& buffer) {
    return std::pair(buffer.forward, buffer.reversed);
  };
  // A sum of hashes is the same in any order.
  size_t balance = 0;
  const std::vector<size_t> slots = differingSlots(table, orders);
  for (const size_t slot : slots) {
    std::string forward;
    std::string reversed;
    for (const Column& column : table) {
      forward += column.in(column.buffer->forward, slot);
      reversed += column.in(column.buffer->reversed, slot);
    }
    balance += std::hash<std::string>{}(forward)-std::hash<std::string>{}(reversed);
  }
  return !slots.empty() && balance == 0;
}

/// A quick test, which holds for records of that size wherever they start.
bool fieldsAddUpAlike(const Reordered& buffer, const std::vector<size_t>& differing, size_t size) {
  std::vector<int64_t> balances(size);
  for (const size_t at : differing) balances[at % size] += buffer.forward[at] - buffer.reversed[at];
  return std::ranges::count(balances, 0) == std::ssize(balances);
}

std::optional<Column> findColumn(Reordered& buffer) {
  std::vector<size_t> differing;
  for (size_t at = 0; at < buffer.forward.size(); ++at) {
    if (buffer.forward[at] != buffer.reversed[at]) differing.push_back(at);
  }
  const size_t unit =
      std::min(ir::sizeOf(buffer.resource.type), buffer.fields.types.empty() ? 8U : 4U);
  for (size_t size = kLargestRecord; size != 0; size -= unit) {
    if (!fieldsAddUpAlike(buffer, differing, size)) continue;
    for (size_t start = 0; start < size && start <= differing[0]; start += unit) {
      const Column column{&buffer, start, size};
      if (differing.back() < column.offsetOf(column.slotCount()) &&
          isPermutedOnTheReference({column}))
        return column;
    }
  }
  return std::nullopt;
}

/// Sorts a record by all but the last bits of its floats, which a tolerance may let differ.
std::string keyOf(const Table& table, size_t slot, bool isFound) {
  std::string coarse;
  std::string exact;
  for (const Column& column : table) {
    const Reordered& buffer = *column.buffer;
    std::string part(column.in(isFound ? Data(buffer.found) : buffer.expected, slot));
    exact += part;
    for (size_t at = 0, size = 0; at < part.size(); at += size) {
      const ir::Type type = buffer.fields.typeAt(column.offsetOf(slot) + at, buffer.resource.type);
      size = ir::sizeOf(type);
      if (ir::isFloat(type)) std::fill_n(&part[at], std::min(size / 2, part.size() - at), '\0');
    }
    coarse += part;
  }
  return coarse + exact;
}

void align(const Table& table) {
  const auto sides = [](const Reordered& buffer) {
    return std::pair(Data(buffer.found), buffer.expected);
  };
  std::vector<std::pair<std::string, size_t>> found;
  std::vector<std::pair<std::string, size_t>> expected;
  for (const size_t slot : differingSlots(table, sides)) {
    found.emplace_back(keyOf(table, slot, true), slot);
    expected.emplace_back(keyOf(table, slot, false), slot);
  }
  std::ranges::sort(found);
  std::ranges::sort(expected);
  for (const Column& column : table) {
    const runtime::Bytes original = column.buffer->found;
    for (size_t i = 0; i < found.size(); ++i) {
      if (expected[i].second >= column.slotCount()) continue;
      std::ranges::copy(column.in(original, found[i].second),
                        &column.buffer->found[column.offsetOf(expected[i].second)]);
    }
  }
}

}  // namespace

void alignRecords(std::span<Reordered> buffers) {
  std::vector<Table> tables;
  for (Reordered& buffer : buffers) {
    const std::optional<Column> column = findColumn(buffer);
    if (!column) continue;
    const auto movesWithIt = [&](Table table) {
      table.push_back(*column);
      return isPermutedOnTheReference(table);
    };
    const auto table = std::ranges::find_if(tables, movesWithIt);
    (table == tables.end() ? tables.emplace_back() : *table).push_back(*column);
  }
  std::ranges::for_each(tables, align);
}

}  // namespace ptxvk::compare
