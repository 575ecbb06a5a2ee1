#include "tools/compare/trace.h"

#include <fmt/format.h>

#include <cstring>
#include <unordered_map>

#include "tools/compare/excerpts.h"
#include "tools/compare/instrument.h"
#include "tools/compare/lockstep.h"
#include "tools/compare/reference/cuda_lines.h"
#include "tools/compare/source_text.h"
#include "translator/ptx/ir/images.h"

namespace ptxvk::compare {
namespace {

namespace suite = runtime::suite;
using runtime::Bytes;

constexpr const char* kTraceBuffer = "/trace";
constexpr uint64_t kTraceRecords = 1 << 21;
constexpr uint64_t kFirstRecordsPerThread = 1 << 9;
constexpr int kMostRuns = 64;

/// Why a result may differ. Each is a better lead than those before it.
enum class Cause : uint8_t {
  /// Its operands differ already, or it is an address, which each device chooses for itself.
  Explained,
  /// It came from memory or from another thread.
  Received,
  Computed,
};

Cause causeOf(const Site& site, const ir::Module& module, bool operandsDiffer) {
  const ir::Instruction* instruction = site.instruction;
  if (instruction == nullptr || instruction->is(ir::Opcode::Call) ||
      instruction->is(ir::Opcode::Cvta))
    return Cause::Explained;
  if (instruction->space() == ir::Space::Param && module.functions[site.function].isKernel)
    return Cause::Explained;
  if (instruction->address() != nullptr) return Cause::Received;
  if (operandsDiffer || (instruction->is(ir::Opcode::Mov) && instruction->operands[1].isVariable()))
    return Cause::Explained;
  return instruction->isCollective() ? Cause::Received : Cause::Computed;
}

struct Lead {
  Cause cause = Cause::Explained;
  /// How many results its thread had computed before.
  uint64_t step = 0;
  uint64_t thread = 0;
  const Site* site = nullptr;
  std::vector<Divergence::Value> operands{};
  Divergence::Value result{};

  [[nodiscard]] bool beats(const Lead& other) const {
    return cause != other.cause ? cause > other.cause : step < other.step;
  }
};

/// Follows one thread's registers on both sides through its records.
class ThreadReplay {
 public:
  ThreadReplay(const ir::Module& module, const Lockstep& sides) : module_(module), sides_(sides) {}

  /// Makes the record `best` if it is a better lead.
  void add(const Site& site, uint64_t found, uint64_t expected, Lead lead, Lead& best) {
    // An instruction may overwrite its own operands.
    if (site.instruction == nullptr || site.instruction != latest_ || &site <= latestSite_)
      readOperands(site);
    latest_ = site.instruction;
    latestSite_ = &site;
    registers_[keyOf(site, site.result)] = {site.result, found, expected};
    const ir::Type type = site.result.type;
    if (found == expected || (isNan(found, type) && isNan(expected, type))) return;
    lead.cause = causeOf(site, module_, operandsDiffer_);
    if (lead.cause == Cause::Explained || !lead.beats(best) ||
        (lead.cause == Cause::Received && sides_.areSamePointer(found, expected)))
      return;
    lead.site = &site;
    for (const Held& operand : operands_) lead.operands.push_back(describe(site, operand));
    lead.result = describe(site, {site.result, found, expected});
    best = std::move(lead);
  }

 private:
  struct Held {
    ir::Operand operand;
    uint64_t found = 0;
    uint64_t expected = 0;
  };

  static uint64_t keyOf(const Site& site, const ir::Operand& reg) {
    return uint64_t{site.function} << 32 | reg.id;
  }

  void readOperands(const Site& site) {
    operands_.clear();
    operandsDiffer_ = false;
    if (site.instruction == nullptr) return;
    const std::vector<ir::Operand>& all = site.instruction->operands;
    const ir::Operand* handle =
        all.size() > 1 && all[1].is(ir::Operand::Kind::Image) ? &all[1].base() : nullptr;
    const ir::Operand* sampler = handle != nullptr ? ir::samplerIn(all[1]) : nullptr;
    ir::forEachSource(*site.instruction, [&](const ir::Operand& source) {
      const auto known = source.isRegister() && &source != handle && &source != sampler
                             ? registers_.find(keyOf(site, source))
                             : registers_.end();
      if (known == registers_.end()) return;
      operands_.push_back({source, known->second.found, known->second.expected});
      operandsDiffer_ |= known->second.found != known->second.expected;
    });
  }

  [[nodiscard]] Divergence::Value describe(const Site& site, const Held& held) const {
    const ir::Type type = held.operand.type;
    const uint64_t mask = ir::lowBits(ir::widthOf(type));
    return {module_.functions[site.function].registers[held.operand.id].name,
            show(held.found & mask, type), show(held.expected & mask, type)};
  }

  const ir::Module& module_;
  const Lockstep& sides_;
  std::unordered_map<uint64_t, Held> registers_;
  const ir::Instruction* latest_ = nullptr;
  const Site* latestSite_ = nullptr;
  std::vector<Held> operands_;
  bool operandsDiffer_ = false;
};

class Tracer {
 public:
  Tracer(const SourceFile& source, const suite::Case& testCase, const Difference& difference)
      : program_(source),
        case_(testCase),
        difference_(difference),
        shape_(testCase.launches[difference.launch - 1].shape),
        instrumented_(instrument(program_.module(), program_.kernelNamed(difference.kernel))) {}

  Divergence run(suite::Runner& own, suite::Runner& other, bool quotesCode) {
    suite::Case traced = case_;
    traced.buffers[kTraceBuffer] = {ir::Type::U8, {.size = kTraceRecords * sizeof(TraceRecord)}};
    const SourceFile module{program_.source().name + " (instrumented)", instrumented_.ptx};
    const std::string error = withBoth(
        own, other, {traced, traced},
        [&](suite::CaseRun& first, suite::CaseRun& second) { search(first, second); }, &module);
    if (best_.site != nullptr) {
      Divergence found = describeBest();
      if (quotesCode)
        found.context = excerptsOf(
            {program_, difference_.kernel, program_.module().functions[best_.site->function],
             *best_.site->instruction},
            own, case_);
      return found;
    }
    if (!error.empty()) return {difference_.kernel, "it could not be traced: " + error};
    return {difference_.kernel,
            isComplete_
                ? "no register differs, so the difference is in what is stored, or tracing hides it"
                : "no register differs in as much of the launch as could be traced"};
  }

 private:
  struct Window {
    uint64_t first = 0;
    uint64_t threads = 0;
    /// For each thread, with the head of its slot.
    uint64_t records = kFirstRecordsPerThread;
  };

  void aim(suite::CaseRun& run, const Window& window) const {
    Bytes words;
    const size_t size = program_.module().addressSize / 8;
    for (const uint64_t word : {run.pointerTo(kTraceBuffer), window.first, window.threads,
                                (window.records - 1) * sizeof(TraceRecord)}) {
      std::ranges::copy(runtime::lowBytes(word, size), std::back_inserter(words));
    }
    run.executor().writeVariable(kTraceVariable, words);
    run.write({kTraceBuffer}, Bytes(kTraceRecords * sizeof(TraceRecord)));
  }

  /// The trace holds some threads at a time. It starts at those that are likely to have written the
  /// first wrong element, and takes fewer when one runs out of room.
  void search(suite::CaseRun& first, suite::CaseRun& second) {
    for (suite::CaseRun* run : {&first, &second}) aim(*run, {});
    Lockstep sides({case_, case_}, first, second);
    for (size_t launch = 0; launch < difference_.launch; ++launch) sides.launch(launch);

    const uint64_t total =
        uint64_t{shape_.threadsPerBlock()} * shape_.grid[0] * shape_.grid[1] * shape_.grid[2];
    const double share =
        static_cast<double>(difference_.firstWrong) / static_cast<double>(difference_.elements);
    Window window;
    const uint64_t fitting = kTraceRecords / window.records - 1;
    window.first = static_cast<uint64_t>(share * static_cast<double>(total)) / fitting * fitting;
    uint64_t done = 0;
    bool isAnyCut = false;
    for (int runs = 0; runs < kMostRuns && done < total && best_.cause != Cause::Computed; ++runs) {
      window.threads =
          std::min({kTraceRecords / window.records - 1, total - window.first, total - done});
      sides.rewind();
      for (suite::CaseRun* run : {&first, &second}) aim(*run, window);
      sides.runLatest();
      const bool isCut =
          examine(sides, window, first.read({kTraceBuffer}), second.read({kTraceBuffer}));
      if (isCut && window.records * 16 <= kTraceRecords) {
        window.records *= 8;
        continue;
      }
      isAnyCut |= isCut;
      done += window.threads;
      window.first = (window.first + window.threads) % total;
    }
    isComplete_ = done == total && !isAnyCut;
  }

  /// Returns whether any thread ran out of room.
  bool examine(const Lockstep& sides, const Window& window, const Bytes& own, const Bytes& other) {
    bool isCut = false;
    for (uint64_t slot = 0; slot < window.threads; ++slot) {
      ThreadReplay replay(program_.module(), sides);
      for (uint64_t step = 1; step < window.records; ++step) {
        TraceRecord found{};
        TraceRecord expected{};
        std::memcpy(&found, &own[(slot * window.records + step) * sizeof(found)], sizeof(found));
        std::memcpy(&expected, &other[(slot * window.records + step) * sizeof(found)],
                    sizeof(found));
        // The thread has ended, or an earlier difference has sent it two ways.
        if (found.site != expected.site || found.site - 1 >= instrumented_.sites.size()) break;
        isCut |= step + 1 == window.records;
        if (step + 1 < window.records)
          replay.add(instrumented_.sites[found.site - 1], found.value, expected.value,
                     {.step = step, .thread = window.first + slot}, best_);
      }
    }
    return isCut;
  }

  [[nodiscard]] Divergence describeBest() const {
    const ir::Instruction& instruction = *best_.site->instruction;
    const std::string& text = program_.source().text;
    const PlacedDiagnostic where = place(program_.source(), {{instruction.location, ""}})[0];
    const bool isApproximate =
        instruction.modifiers.hasAny({ir::Modifier::Approx, ir::Modifier::Full});
    return {.kernel = difference_.kernel,
            .remark = best_.cause == Cause::Received
                          ? "No computed result differs first. This value came from memory or from "
                            "another thread."
                      : isApproximate ? "Its operands agree. The instruction is approximate, so "
                                        "devices may differ within its bound."
                                      : "Its operands agree, so the difference starts here.",
            .file = where.file,
            .line = where.line,
            .instruction = statementAt(text, instruction.location),
            .cudaLine = reference::spell(
                reference::cudaLinesAt(program_.module(), program_.source(), instruction.location)),
            .block = runtime::coordinatesOf(best_.thread / shape_.threadsPerBlock(), shape_.grid),
            .thread = runtime::coordinatesOf(best_.thread % shape_.threadsPerBlock(), shape_.block),
            .operands = best_.operands,
            .result = best_.result};
  }

  const runtime::Program program_;
  const suite::Case& case_;
  const Difference& difference_;
  const runtime::LaunchShape shape_;
  const Instrumented instrumented_;
  Lead best_;
  bool isComplete_ = false;
};

}  // namespace

Divergence trace(suite::Runner& own, suite::Runner& other, const suite::Case& testCase,
                 const SourceFile& source, const Difference& difference, bool quotesCode) {
  return Tracer(source, testCase, difference).run(own, other, quotesCode);
}

}  // namespace ptxvk::compare
