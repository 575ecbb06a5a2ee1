// Chooses what a kernel uses, and writes its control flow.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "tools/development/random/functions.h"
#include "tools/development/random/statements.h"

namespace ptxvk::random {
namespace {

using ir::Type;

enum class Kind : uint8_t {
  Integer,
  Float,
  Memory,
  Pointer,
  Warp,
  Barrier,
  Call,
  Jump,
  Exit,
  Lock,
  Flag,
  Choice,
  Loop,
  Tangle,
  SplitBarrier,
  Rendezvous
};

constexpr uint32_t kDeepest = 4;

/// What is known of the threads that reach a statement.
struct Context {
  uint32_t depth = 0;
  /// They are all of the block that have not exited.
  bool isUniform = false;
  /// The mask of those in the warp, or empty if that is not known.
  std::string members{};
  /// Labels after the statement, or at the end of a loop around it, that it may jump to. Nothing
  /// that it would skip counts on those threads, unless `isUniform` and all of them jump.
  std::vector<std::string> labels{};
};

class Generator {
 public:
  explicit Generator(uint64_t seed) : writer_(seed) {}

  Kernel run() {
    Kernel kernel;
    kernel.addressSize = writer_.addressSize = writer_.chance(50) ? 32 : 64;
    // No toolkit compiles 32-bit code for sm_90.
    kernel.architecture = writer_.architecture =
        writer_.pick(std::array{30U, 35U, 61U, 75U, kernel.addressSize == 32 ? 86U : 90U});
    constexpr std::array<uint32_t, 3> kBlocks[] = {{32, 1, 1}, {64, 1, 1}, {16, 4, 1},
                                                   {96, 1, 1}, {45, 1, 1}, {7, 5, 1}};
    kernel.shape.block = writer_.pick(kBlocks);
    kernel.shape.grid[0] = 2;
    threads_ = kernel.shape.threadsPerBlock();
    kernel.variables = moduleVariables(writer_, threads_);
    if (kernel.variables.back().before.starts_with(".extern"))
      kernel.shape.dynamicSharedBytes = threads_ * kSliceBytes;
    chooseKinds();
    for (uint32_t i = 0; uses(Kind::Call) && i < 2; ++i) kernel.functions.push_back(function());
    isInKernel_ = true;
    const std::vector<Statement> statements =
        body({.isUniform = true, .members = "-1"}, 6 + writer_.below(12));
    kernel.functions.emplace_back(emptyKernel(writer_, names_)).body = statements;
    kernel.word = static_cast<uint32_t>(writer_.value(Type::B32));
    kernel.data.resize(kCounterBytes + size_t{kernel.shape.grid[0]} * threads_ * kBytesPerThread);
    for (size_t at = kCounterBytes; at < kernel.data.size(); at += sizeof(uint32_t)) {
      const Type type = writer_.pickType("b32 b32 b32 f32 f32 f64");
      const auto word = static_cast<uint32_t>(writer_.value(type) >> (ir::widthOf(type) - 32));
      std::memcpy(&kernel.data[at], &word, sizeof(word));
    }
    return kernel;
  }

 private:
  struct Callee {
    std::string name;
    bool isCollective;
  };

  /// A few features at a time meet each other more often than all at once, and compile faster.
  void chooseKinds() {
    const auto allow = [&](uint32_t percent, std::initializer_list<Kind> kinds) {
      if (writer_.chance(percent)) kinds_.insert(kinds_.end(), kinds);
    };
    using enum Kind;
    allow(100, {Integer, Integer, Integer});
    allow(35, {Float, Float, Float, Float});
    allow(45, {Memory, Memory, Memory, Pointer});
    allow(18, {Warp, Warp, Warp});
    allow(18, {Barrier, Barrier});
    allow(4, {SplitBarrier});
    allow(25, {Call, Call});
    allow(55, {Choice, Choice, Jump});
    allow(40, {Loop, Jump});
    allow(25, {Tangle, Jump});
    allow(15, {Exit});
    allow(10, {Lock});
    if (!uses(Exit)) allow(8, {Flag});
    if (writer_.architecture >= 70) allow(25, {Rendezvous, Rendezvous, Warp});
    floats_ = writer_.architecture >= 90   ? "f32 f32 f64 f16 bf16"
              : writer_.architecture >= 53 ? "f32 f32 f64 f16"
                                           : "f32 f32 f64";
    if (writer_.chance(70)) floats_ = ir::nameOf(writer_.pickType(floats_));
    convention_ = static_cast<Convention>(writer_.below(3));
  }

  [[nodiscard]] bool uses(Kind kind) const {
    return std::ranges::find(kinds_, kind) != kinds_.end();
  }
  std::string newLabel() { return fmt::format("L{}", names_++); }
  std::string newRegister() { return fmt::format("%n{}", names_++); }

  Function function() {
    const Callee self{fmt::format("function{}", callees_.size()),
                      (uses(Kind::Warp) || uses(Kind::Barrier)) && writer_.chance(40)};
    std::vector<Statement> statements =
        body({.depth = 1, .isUniform = self.isCollective, .members = self.isCollective ? "-1" : ""},
             2 + writer_.below(3));
    if (!self.isCollective && writer_.chance(20)) {
      const std::string done = newLabel();
      const std::string call = callOf(convention_, "", self.name, "%other");
      const Statement recursion{writer_.fill(fmt::format(
          "setp.eq.u32 %tp, %depth, 0; @%tp bra {0}; sub.u32 %other, %depth, 1; {1} {0}:\n", done,
          call))};
      statements.insert(statements.begin() + writer_.below(statements.size() + 1), recursion);
    }
    callees_.push_back(self);
    Function result = emptyFunction(writer_, self.name, convention_, names_ + 1);
    result.body = std::move(statements);
    return result;
  }

  std::vector<Statement> body(const Context& context, uint32_t size) {
    budget_ = size;
    std::vector<Statement> statements;
    while (budget_ > 0) statements.push_back(statement(context));
    return statements;
  }

  std::vector<Statement> sequence(const Context& context) {
    std::vector<Statement> statements;
    for (uint32_t left = 1 + writer_.below(3); left > 0 && (budget_ > 0 || statements.empty());
         --left)
      statements.push_back(statement(context));
    return statements;
  }

  [[nodiscard]] bool allows(Kind kind, const Context& context) const {
    switch (kind) {
      case Kind::Warp: return !context.members.empty();
      case Kind::Barrier: return context.isUniform;
      case Kind::Call: return !callees_.empty();
      case Kind::Jump: return !context.labels.empty();
      case Kind::Lock: return isInKernel_;
      case Kind::Flag: return context.isUniform && isInKernel_;
      case Kind::Rendezvous: return !context.members.empty() && context.depth < kDeepest;
      case Kind::SplitBarrier: return context.isUniform && isInKernel_ && budget_ > 0;
      default: return kind < Kind::Choice || (context.depth < kDeepest && budget_ > 0);
    }
  }

  Statement statement(const Context& context) {
    budget_ -= budget_ > 0 ? 1 : 0;
    Kind kind = writer_.pick(kinds_);
    while (!allows(kind, context)) kind = writer_.pick(kinds_);
    switch (kind) {
      case Kind::Integer: return integerStatement(writer_);
      case Kind::Float: return floatStatement(writer_, writer_.pickType(floats_));
      case Kind::Memory: return memoryStatement(writer_, isInKernel_);
      case Kind::Pointer: return pointerStatement(writer_, isInKernel_);
      case Kind::Warp: return warpStatement(writer_, context.members, hasWholeWarps(context));
      case Kind::Barrier: return barrierStatement(writer_, threads_, isInKernel_);
      case Kind::Call: return call(context);
      case Kind::Jump: {
        const std::string label = writer_.pick(context.labels);
        return {fmt::format("{}@%tp bra {};", condition(context.isUniform), label)};
      }
      case Kind::Exit:
        return {writer_.fill(fmt::format("and.b32 %tr, ^b32, 7; setp.eq.u32 %tp, %tr, #8; @%tp {};",
                                         isInKernel_ ? "<exit|ret>" : "exit"))};
      case Kind::Lock: return lockStatement(writer_, newLabel());
      case Kind::Flag: return flagStatement(writer_, threads_, newLabel());
      case Kind::Rendezvous: return rendezvous(context);
      case Kind::Choice: return choice(context);
      case Kind::Loop: return loop(context);
      case Kind::Tangle: return tangle(context);
      case Kind::SplitBarrier: break;
    }
    return splitBarrier(context);
  }

  /// Leaves in `%tr` a number of `bits` bits, which may be the same for the whole block.
  std::string selector(bool isUniform, uint32_t bits) {
    return writer_.fill(fmt::format(
        "{} %tr, {}, #8, {};", isUniform ? "mad.lo.u32 %u0, %u0, 69069, 1; bfe.u32" : "bfe.u32",
        isUniform ? "%u0" : "<^b32|^b32|%sum|%in0>", bits));
  }

  /// Sets `%tp`.
  std::string condition(bool isUniform) {
    if (!isUniform && writer_.chance(50))
      return writer_.fill(
          "<mov.pred %tp, ^pred|not.pred %tp, ^pred|setp.lt.s32 %tp, ^s32, ~s32|mov.u32 %tr, "
          "%tid.x; setp.lt.u32 %tp, %tr, #40>;");
    return selector(isUniform, 1) + "setp.ne.u32 %tp, %tr, 0;";
  }

  /// Inside a construct whose branches all threads take alike, or else one where they part.
  static Context inside(Context context, bool isUniform) {
    ++context.depth;
    if (isUniform) return context;
    if (context.isUniform) context.labels.clear();
    context.isUniform = false;
    context.members.clear();
    return context;
  }

  [[nodiscard]] bool hasWholeWarps(const Context& context) const {
    return context.members == "-1" && threads_ % 32 == 0 && !uses(Kind::Exit);
  }

  bool staysUniform(const Context& context) {
    return context.isUniform && writer_.chance(uses(Kind::Barrier) ? 65 : 30);
  }
  bool tracksMembers(const Context& context) {
    return uses(Kind::Warp) && !context.members.empty() && writer_.chance(75);
  }

  Statement choice(const Context& context) {
    const bool isUniform = staysUniform(context);
    const bool tracks = !isUniform && tracksMembers(context);
    const std::string otherwise = newLabel();
    const std::string end = newLabel();
    Context first = inside(context, isUniform);
    if (!tracks) first.labels.push_back(end);
    Context second = first;
    Statement result{condition(isUniform), {}, end + ":\n"};
    if (tracks) {
      result.opening += ballot(writer_, first.members = newRegister(), "!%tp", context.members);
      result.opening += ballot(writer_, second.members = newRegister(), "%tp", context.members);
    }
    if (writer_.chance(50)) {
      result.opening += fmt::format("@%tp bra {};", end);
      result.children = sequence(first);
      return result;
    }
    result.opening += fmt::format("@%tp bra {};", otherwise);
    result.children.push_back({"", sequence(first), fmt::format("bra {}; {}:\n", end, otherwise)});
    result.children.push_back({"", sequence(second)});
    return result;
  }

  Statement loop(const Context& context) {
    const bool isUniform = staysUniform(context);
    const bool tracks = !isUniform && tracksMembers(context);
    const std::string counter = newRegister();
    const std::string top = newLabel();
    const std::string next = newLabel();
    const std::string end = newLabel();
    Context inner = inside(context, isUniform);
    std::string opening = selector(isUniform, 2) + fmt::format("mov.u32 {}, %tr;", counter);
    std::string test = fmt::format("setp.gt.s32 %tp, {0}, 0; sub.s32 {0}, {0}, 1;", counter);
    if (tracks) {
      inner.members = newRegister();
      opening += fmt::format("mov.b32 {}, {};", inner.members, context.members);
      test += ballot(writer_, inner.members, "%tp", inner.members);
    } else {
      inner.labels.insert(inner.labels.end(), {next, end});
    }
    if (writer_.chance(50))
      return {fmt::format("{}{}:\n", opening, top), sequence(inner),
              fmt::format("{}:\n{}@%tp bra {}; {}:\n", next, test, top, end)};
    return {fmt::format("{}{}:\n{}@!%tp bra {};", opening, top, test, end), sequence(inner),
            fmt::format("{}:\nbra {}; {}:\n", next, top, end)};
  }

  /// Blocks that jump to each other at will, until their fuel runs out.
  Statement tangle(const Context& context) {
    const bool isUniform = staysUniform(context);
    const std::string fuel = newRegister();
    std::vector<std::string> labels(3 + writer_.below(2));
    for (std::string& label : labels) label = newLabel();
    Context inner = inside(context, isUniform);
    inner.labels.push_back(labels.back());
    const auto jump = [&] {
      std::string text = fmt::format("sub.s32 {0}, {0}, 1;", fuel);
      if (writer_.chance(80)) {
        text += condition(isUniform);
        return text + fmt::format("setp.gt.and.s32 %tp, {}, 0, %tp; @%tp bra {};", fuel,
                                  writer_.pick(labels));
      }
      const std::array targets{writer_.pick(labels), writer_.pick(labels), writer_.pick(labels),
                               labels.back()};
      const std::string table = newLabel();
      return text + selector(isUniform, 2) +
             fmt::format(
                 "setp.gt.s32 %tp, {0}, 0; selp.u32 %tr, %tr, 3, %tp; {1}: .branchtargets {2}; "
                 "brx.idx %tr, {1};",
                 fuel, table, fmt::join(targets, ", "));
    };
    Statement result{fmt::format("mov.s32 {}, 6;", fuel), {{jump()}}, labels.back() + ":\n"};
    for (size_t i = 0; i + 1 < labels.size(); ++i) {
      result.children.push_back({labels[i] + ":\n", sequence(inner)});
      result.children.push_back({jump()});
    }
    return result;
  }

  /// Threads wait for each other in different arms of a branch. Before sm_70, only whole warps may.
  Statement splitBarrier(const Context& context) {
    const bool byThread = writer_.architecture >= 70 && writer_.chance(50);
    const std::string otherwise = newLabel();
    const std::string end = newLabel();
    const Context inner = inside(context, false);
    const std::string test = byThread ? condition(false) : "setp.lt.u32 %tp, %thread, 32;";
    return {fmt::format("{}@%tp bra {};", test, otherwise),
            {{"", sequence(inner), "barrier.sync 0;"},
             {"", sequence(inner), fmt::format("bra {}; {}:\n", end, otherwise)},
             {"", sequence(inner), "barrier.sync 0;"}},
            end + ":\n"};
  }

  /// Lanes meet at operations of one kind: in two arms of a branch, in two branches, or in the
  /// rounds of a loop.
  Statement rendezvous(const Context& context) {
    const std::string pattern = meetingPattern(writer_, context.members, hasWholeWarps(context));
    Context inner = inside(context, false);
    inner.labels.clear();
    const auto arm = [&] { return Statement{"", sequence(inner), writer_.fill(pattern)}; };
    const std::string turn = newRegister();
    const std::string middle = newLabel();
    const std::string end = newLabel();
    Statement result{selector(false, 1) + fmt::format("mov.u32 {}, %tr;", turn), {}, end + ":\n"};
    const auto unlessTurnIs = [&](std::string_view value, const std::string& label) {
      return fmt::format("setp.ne.u32 %tp, {}, {}; @%tp bra {};", turn, value, label);
    };
    if (writer_.chance(30)) {
      const std::string round = newRegister();
      result.opening +=
          fmt::format("mov.u32 {}, 0; {}:\n{}", round, middle, unlessTurnIs(round, end));
      result.children = {arm()};
      result.closing +=
          fmt::format("add.u32 {0}, {0}, 1; setp.lt.u32 %tp, {0}, 2; @%tp bra {1};", round, middle);
      return result;
    }
    result.opening += unlessTurnIs("0", middle);
    const std::string between = writer_.chance(50) ? fmt::format("bra {}; {}:\n", end, middle)
                                                   : middle + ":\n" + unlessTurnIs("1", end);
    result.children = {{"", {arm()}, between}, arm()};
    return result;
  }

  Statement call(const Context& context) {
    const Callee callee = writer_.pick(callees_);
    if (callee.isCollective && !context.isUniform) return integerStatement(writer_);
    const Callee other = writer_.pick(callees_);
    if (callee.isCollective || other.isCollective || convention_ == Convention::Registers ||
        writer_.chance(70))
      return writer_.statement(
          callOf(convention_, callee.isCollective ? "" : "?", callee.name, "#4"));
    return writer_.statement(
        fmt::format("mov.$P %at, {}; mov.$P %offset, {}; selp.$P %at, %at, %offset, ^pred;{}",
                    callee.name, other.name, callOf(convention_, "", "%at", "#4", newLabel())));
  }

  Writer writer_;
  uint32_t threads_ = 0;
  /// What the kernel uses. The more often one is here, the more often it is picked.
  std::vector<Kind> kinds_;
  std::string_view floats_;
  Convention convention_{};
  std::vector<Callee> callees_;
  bool isInKernel_ = false;
  /// How many statements the function may still have.
  uint32_t budget_ = 0;
  /// How many labels and numbered registers there are.
  uint32_t names_ = 1;
};

}  // namespace

Kernel generate(uint64_t seed) { return Generator(seed).run(); }

}  // namespace ptxvk::random
