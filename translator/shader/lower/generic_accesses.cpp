#include "translator/shader/lower/generic_accesses.h"

#include <algorithm>

#include "translator/abi/windows.h"
#include "translator/shader/ir/accesses.h"
#include "translator/shader/ir/rewriter.h"

namespace ptxvk::shader {
namespace {

/// What accesses must have in common to share a function.
struct AccessKind {
  Op op;
  Type result;
  Flags flags;
  std::string_view atomic;
  std::vector<Type> operands;

  bool operator==(const AccessKind&) const = default;
};

class AccessorWriter {
 public:
  AccessorWriter(const AccessKind& kind, Function& function) : kind_(kind), out_(function) {}

  void run(Location location) {
    out_.location = location;
    Function& function = out_.function;
    function.name = intern("generic_" + std::string(infoOf(kind_.op).name));
    for (const Type type : kind_.operands) {
      operands_.push_back(
          out_.leaf({.op = Op::Parameter, .type = type, .immediate = operands_.size()}));
      function.parameters.push_back({type, operands_.size() == 1 ? "address" : "value"});
    }
    if (kind_.result != kVoid) {
      function.results.push_back(kind_.result);
      result_ = out_.addVariable({kind_.result, "found"});
    }
    choose(kind_.flags & kSpaces);
    if (kind_.result != kVoid) out_.add(Op::Return, kVoid, {out_.get(result_)});
  }

 private:
  void choose(Flags spaces) {
    if (spaces == Flags{Flag::Global}) return access(Flag::Global, operands_[0]);
    const Flag space = spaces.has(Flag::Shared) ? Flag::Shared : Flag::Local;
    const Value offset =
        operands_[0] - abi::windowOf(space == Flag::Shared ? ir::Space::Shared : ir::Space::Local,
                                     operands_[0].type().width());
    offset->label = space == Flag::Shared ? "offset_in_shared" : "offset_in_local";
    spaces.erase(space);
    if (spaces.empty()) return access(space, offset.to(kU32));
    const Value branch = out_.addIf(binary(Op::Lt, offset, abi::kWindowBytes));
    out_.within(branch->body, [&] { access(space, offset.to(kU32)); });
    out_.within(branch->otherwise, [&] { choose(spaces); });
  }

  void access(Flag space, Value address) {
    Flags flags = (kind_.flags - kSpaces) | Flags{space};
    if (space != Flag::Global) flags = flags - Flags{Flag::Coherent, Flag::ReadOnly};
    if (space == Flag::Local) flags.erase(Flag::Volatile);
    Values operands = operands_;
    operands[0] = address;
    const Value found = out_.add(kind_.op, kind_.result, operands, flags);
    found->name = kind_.atomic;
    if (kind_.result != kVoid) out_.set(result_, found);
  }

  const AccessKind& kind_;
  Builder out_;
  Values operands_;
  uint32_t result_ = 0;
};

}  // namespace

void lowerGenericAccesses(Module& module) {
  std::vector<AccessKind> kinds;
  std::vector<Location> firstUses;
  rewriteEach(module, [&](Builder& out, Value access) -> Replacement {
    if (!isAccess(*access) || !(access->flags & kSpaces).hasSeveral()) return std::nullopt;
    Values arguments{Address::of(access).whole()};
    for (size_t i = 1; i < access->operands.size(); ++i) arguments.push_back(access.operand(i));
    AccessKind kind{access->op, access.type(), access->flags, access->name, {}};
    for (const Value argument : arguments) kind.operands.push_back(argument.type());
    const auto index = static_cast<size_t>(std::ranges::find(kinds, kind) - kinds.begin());
    if (index == kinds.size()) {
      kinds.push_back(std::move(kind));
      firstUses.push_back(access->location);
    }
    return out.add(Op::Call, access.type(), arguments, {}, module.functions.size() + index);
  });
  for (size_t i = 0; i < kinds.size(); ++i)
    AccessorWriter(kinds[i], module.functions.emplace_back()).run(firstUses[i]);
}

}  // namespace ptxvk::shader
