// `ptxvk survey`. Each step is this program again, so that no driver's crash or hang ends the
// survey.
#include <fmt/ranges.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <list>
#include <thread>

#include "runtime/core/error.h"
#include "runtime/files/output_files.h"
#include "tools/cli/commands.h"

namespace ptxvk::cli {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using Words = std::vector<std::string>;

fs::path ownPath() { return fs::read_symlink("/proc/self/exe"); }

/// One run of the command, from the folder of the suites, with all that it prints kept.
class Step {
 public:
  Step(Words arguments, const fs::path& folder)
      : arguments_(std::move(arguments)), output_(std::tmpfile(), std::fclose) {
    if (output_ == nullptr) runtime::failOnFile("make a file in", fs::temp_directory_path());
    std::string program = ownPath();
    std::vector<char*> words{program.data()};
    for (std::string& word : arguments_) words.push_back(word.data());
    words.push_back(nullptr);
    process_ = fork();
    if (process_ < 0) runtime::failOnFile("start", program);
    if (process_ != 0) return;
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(fileno(output_.get()), stream);
    if (chdir(folder.c_str()) == 0) execv(words[0], words.data());
    _exit(kUnusable);
  }

  /// Nothing while it runs. Past the deadline it is stopped, and its worker dies with it.
  std::optional<std::string> outcome(Clock::time_point deadline) {
    int status = 0;
    if (waitpid(process_, &status, WNOHANG) == 0) {
      if (Clock::now() < deadline) return std::nullopt;
      // One that is stuck in a driver may not die at once, so it is not waited for.
      kill(process_, SIGKILL);
      return "out of time";
    }
    return status == 0 ? "passed" : "FAILED";
  }

  [[nodiscard]] const Words& arguments() const { return arguments_; }
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

  [[nodiscard]] std::string output() const {
    std::string text(1 << 20, '\0');
    std::rewind(output_.get());
    text.resize(std::fread(text.data(), 1, text.size(), output_.get()));
    return text;
  }

 private:
  Words arguments_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> output_;
  Clock::time_point start_ = Clock::now();
  pid_t process_ = -1;
};

class Survey {
 public:
  Survey(fs::path output, std::string device, unsigned seconds)
      : output_(std::move(output)), device_(std::move(device)), allowed_(seconds) {
    if (!fs::exists(suites_)) throw runtime::InputError(suites_.string() + " is missing");
    utsname system{};
    uname(&system);
    heading_ = fmt::format("A survey by ptxvk {}, on {} {} {} with {} threads\n\n", PTXVK_VERSION,
                           system.sysname, system.release, system.machine,
                           std::thread::hardware_concurrency());
    save();
  }

  int run() {
    runAll({{"doctor"}, {"devices", "--json"}}, 0.1, 1);
    const bool hasCuda =
        works({"compare", "reports/reports.json", "--math", "exact", "--device", "cuda"}, 0.15);
    summary_ += hasCuda ? "" : "CUDA is not available, so nothing ran beside it.\n";

    // Compiling takes most of the time, and many steps can do that at once.
    const unsigned jobs = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
    std::vector<Words> suites;
    for (const char* name :
         {"defaults", "idioms", "physics", "compute", "images", "legacy", "reports", "instructions",
          "flow", "scheduling", "waits", "modern", "forms"}) {
      for (const Words& step : comparisonsIn(name)) suites.push_back(on(step, device_));
    }
    // No GPU has confirmed what these expect.
    for (const char* name : {"defaults", "idioms", "scheduling", "waits", "modern", "forms"}) {
      if (hasCuda) suites.push_back(on(comparisonsIn(name)[0], "cuda"));
    }
    runAll(suites, 0.75, jobs);

    std::vector<Words> benchmarks;
    for (const char* size : {"small", "large"}) {
      Words& step = benchmarks.emplace_back(
          on({"bench", fmt::format("bench/{}.json", size), "--runs", "7"}, device_));
      if (hasCuda) step.insert(step.end(), {"--against", "cuda"});
    }
    runAll(benchmarks, 1, 1);
    fmt::print("Wrote {}. Please send it to us.\n", output_.string());
    return hasFailure_ ? kFailure : kSuccess;
  }

 private:
  static Words on(Words step, const std::string& device) {
    if (!device.empty()) step.insert(step.end(), {"--device", device});
    return step;
  }

  [[nodiscard]] std::vector<Words> comparisonsIn(std::string_view name) const {
    const bool isExact = name == "legacy" || name == "reports" || name == "instructions";
    std::vector<Words> steps;
    for (const fs::directory_entry& entry : fs::directory_iterator(suites_ / name)) {
      if (entry.path().extension() != ".json") continue;
      steps.push_back({"compare", entry.path().lexically_relative(suites_), "--math",
                       isExact ? "exact" : "standard"});
    }
    std::ranges::sort(steps);
    return steps;
  }

  [[nodiscard]] Clock::time_point after(double share) const {
    return start_ + std::chrono::duration_cast<Clock::duration>(share * allowed_);
  }

  static void pause() { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }

  /// Whether the step gets as far as running its cases.
  bool works(const Words& arguments, double share) {
    Step step(arguments, suites_);
    while (!step.outcome(after(share))) pause();
    return step.output().find(" passed, ") != std::string::npos;
  }

  /// `share` is of the survey's whole time, and says when they must have ended.
  void runAll(const std::vector<Words>& steps, double share, unsigned jobs) {
    std::list<Step> running;
    for (size_t next = 0; next < steps.size() || !running.empty(); pause()) {
      for (; next < steps.size() && running.size() < jobs; ++next) {
        if (Clock::now() < after(share)) {
          running.emplace_back(steps[next], suites_);
        } else {
          note(steps[next], "not started", 0, "");
        }
      }
      running.remove_if([&](Step& step) {
        const std::optional<std::string> outcome = step.outcome(after(share));
        if (outcome) note(step.arguments(), *outcome, step.seconds(), step.output());
        hasFailure_ |= outcome == "FAILED";
        return outcome.has_value();
      });
    }
  }

  void note(const Words& arguments, std::string_view outcome, double seconds,
            const std::string& output) {
    const std::string line =
        fmt::format("{:11} {:5.0f} s  ptxvk {}\n", outcome, seconds, fmt::join(arguments, " "));
    fmt::print("{}", line);
    std::fflush(stdout);
    summary_ += line;
    if (!output.empty())
      details_ += fmt::format("\n$ ptxvk {}\n{}", fmt::join(arguments, " "), output);
    save();
  }

  /// After every step, in case the next one takes the machine down.
  void save() const { runtime::writeFile(output_, heading_ + summary_ + details_); }

  const fs::path output_;
  const std::string device_;
  const std::chrono::seconds allowed_;
  const fs::path suites_ = ownPath().parent_path().parent_path() / "share/ptxvk/suites";
  const Clock::time_point start_ = Clock::now();
  std::string heading_;
  std::string summary_;
  std::string details_;
  bool hasFailure_ = false;
};

}  // namespace

int survey(const fs::path& output, const std::string& device, unsigned seconds) {
  return Survey(output, device, seconds).run();
}

}  // namespace ptxvk::cli
