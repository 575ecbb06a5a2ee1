#include "tools/compare/comparison.h"

#include "tools/compare/source_text.h"
#include "tools/compare/trace.h"
#include "tools/reference/executor.h"
#include "translator/ir/module.h"

namespace ptxvk::compare {
namespace {

namespace suite = runtime::suite;

bool mayUseAtomics(const runtime::Program& program, const std::string& kernel) {
  bool uses = false;
  for (const ir::Function& function : program.module().functions) {
    if (function.isKernel && function.name != kernel) continue;
    ir::forEachInstruction(function, [&](const ir::Instruction& i) {
      uses |= i.form->family == ir::Family::Atomic || i.is(ir::Opcode::Sured);
    });
  }
  return uses;
}

void addListings(const suite::Case& testCase, suite::Executor& executor, CaseResult& result) {
  const runtime::Program& program = executor.program();
  const std::string& text = program.source().text;
  for (const suite::Launch& launch : testCase.launches) {
    if (std::ranges::count(result.listings, launch.kernel, &Listing::kernel) != 0) continue;
    executor.prepare(launch.kernel);
    const ir::Function& kernel = program.module().functions[program.kernelNamed(launch.kernel)];
    result.listings.push_back({launch.kernel, lineNumberAt(text, kernel.location),
                               std::string(textOf(text, kernel)),
                               executor.shaderOf(launch.kernel)});
  }
}

}  // namespace

suite::Runner openDevice(const runtime::Options& options,
                         std::function<void(std::string_view)> warn) {
  std::unique_ptr<suite::Executor> executor =
      options.device == kReferenceDevice
          ? reference::makeExecutor({.warn = std::move(warn), .output = options.output})
          : suite::makeExecutor(options);
  executor->announce = options.announce;
  return suite::Runner(std::move(executor));
}

Comparison::Comparison(const Settings& settings)
    : settings_(settings), own_(openDevice(settings.options, [this](std::string_view text) {
        warnings_.emplace_back(text);
      })) {
  if (settings.against)
    other_.emplace(openDevice(*settings.against,
                              [this](std::string_view text) { warnings_.emplace_back(text); }));
}

CaseResult Comparison::compare(const suite::Case& testCase) {
  CaseResult result{testCase.name};
  warnings_.clear();
  other_ ? compareDevices(testCase, *other_, result) : compareWithStored(testCase, result);
  return result;
}

void Comparison::compareWithStored(const suite::Case& testCase, CaseResult& result) {
  const std::vector<suite::Launch>& launches = testCase.launches;
  const bool hasOneKernel = !launches.empty() && std::ranges::all_of(launches, [&](const auto& l) {
    return l.kernel == launches[0].kernel;
  });
  result.error = own_.with(testCase, [&](suite::CaseRun& run) {
    if (settings_.keepsListings) addListings(testCase, run.executor(), result);
    run.launch(launches);
    const std::vector<runtime::Bytes> found = run.results();
    for (size_t i = 0; i < found.size(); ++i) {
      const suite::Expectation& expected = testCase.expectations[i];
      if (!expected.reference) continue;
      result.differences.push_back(findDifference(expected, found[i], expected.reference->load(),
                                                  elementsPerRowOf(testCase, expected)));
      if (hasOneKernel) result.differences.back().kernel = launches[0].kernel;
    }
  });
  result.warnings = warnings_;
}

void Comparison::compareDevices(const suite::Case& testCase, suite::Runner& other,
                                CaseResult& result) {
  SourceFile source;
  result.error =
      withBoth(own_, other, testCase, [&](suite::CaseRun& first, suite::CaseRun& second) {
        if (settings_.keepsListings) addListings(testCase, first.executor(), result);
        if (settings_.traces) source = first.executor().program().source();
        Lockstep sides(testCase, first, second);
        for (size_t launch = 0; launch < testCase.launches.size(); ++launch) {
          sides.launch(launch);
          std::vector<Difference> found = sides.differences();
          markOrderDependent(testCase, sides, found);
          std::ranges::move(found, std::back_inserter(result.differences));
        }
      });
  // What follows would warn of the tracing code.
  result.warnings = warnings_;
  const auto failed = std::ranges::find_if(result.differences, &Difference::fails);
  if (settings_.traces && failed != result.differences.end())
    result.divergence = trace(own_, other, testCase, source, *failed);
}

// The reference runs the launch again, backwards. What then comes out otherwise has no one right
// value.
void Comparison::markOrderDependent(const suite::Case& testCase, const Lockstep& sides,
                                    std::span<Difference> differences) {
  const bool isOwn = settings_.options.device == kReferenceDevice;
  const Lockstep::Side& forward = isOwn ? sides.own() : sides.other();
  const runtime::Program& program = forward.run.executor().program();
  if ((!isOwn && (!settings_.against || settings_.against->device != kReferenceDevice)) ||
      std::ranges::none_of(differences, &Difference::fails) ||
      !mayUseAtomics(program, differences[0].kernel))
    return;

  const std::vector<suite::Expectation>& resources = sides.resources();
  std::unique_ptr<suite::Executor> reversed =
      reference::makeExecutor({.order = reference::Order::Reversed, .output = stderr});
  reversed->announce = settings_.options.announce;
  suite::Runner backwards(std::move(reversed));
  // If that run faults, the differences stand.
  backwards.with(
      testCase,
      [&](suite::CaseRun& run) {
        for (size_t i = 0; i < resources.size(); ++i) run.write(resources[i], forward.before[i]);
        run.launch({&testCase.launches[differences[0].launch - 1], 1});
        for (size_t i = 0; i < resources.size(); ++i) {
          const auto difference =
              std::ranges::find(differences, resources[i].name, &Difference::name);
          if (difference != differences.end() && run.read(resources[i]) != forward.after[i])
            difference->dependsOnOrder = true;
        }
      },
      &program.source());
}

}  // namespace ptxvk::compare
