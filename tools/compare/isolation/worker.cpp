#include "tools/compare/isolation/worker.h"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <sstream>
#include <utility>

#include "runtime/core/error.h"
#include "vulkan/validation.h"

namespace ptxvk::isolation {
namespace {

using Kind = Channel::Kind;

void serve(const Worker::Open& open, const Channel& channel) {
  const Worker::Service service =
      open([&](const std::string& step) { channel.send(Kind::Step, step); });
  std::string devices;
  for (const std::string& name : service.devices) devices += name + '\n';
  channel.send(Kind::Answer, devices);
  for (auto request = channel.receive(); request.kind == Kind::Request;
       request = channel.receive()) {
    const std::string answer = service.serve(std::stoull(request.bytes));
    // What kernels printed must survive a later case's crash.
    std::fflush(nullptr);
    channel.send(Kind::Answer, answer);
  }
}

[[noreturn]] void beChild(const Worker::Open& open, const Channel& channel, pid_t parent) {
  // An endless kernel must not outlive the command.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) std::_Exit(EXIT_FAILURE);
  try {
    serve(open, channel);
    if (vulkan::validationErrorCount() == 0) std::exit(EXIT_SUCCESS);
    channel.send(Kind::Error, "the validation layer reported errors");
  } catch (const std::bad_alloc&) {
    channel.send(Kind::Error, "the host is out of memory");
  } catch (const std::exception& error) {
    channel.send(Kind::Error, error.what());
  }
  std::_Exit(EXIT_FAILURE);
}

std::string describeEnd(int status, const std::string& step) {
  if (WIFEXITED(status))
    return fmt::format("the driver or ptxvk exited with status {} while {}", WEXITSTATUS(status),
                       step);
  if (WTERMSIG(status) == SIGKILL)
    return fmt::format("the process was killed while {}, as when the host is out of memory", step);
  return fmt::format("the driver or ptxvk crashed while {} ({})", step,
                     strsignal(WTERMSIG(status)));
}

}  // namespace

Worker::Worker(Open open, double secondsPerStep)
    : open_(std::move(open)),
      patience_(std::chrono::ceil<std::chrono::milliseconds>(
          std::chrono::duration<double>(secondsPerStep))) {
  const Reply greeting = start();
  if (!greeting.failure.empty()) throw runtime::InputError(greeting.failure);
  std::istringstream lines(greeting.bytes);
  for (std::string name; std::getline(lines, name);) devices_.push_back(name);
}

Worker::Reply Worker::start() {
  std::pair<Channel, Channel> ends = Channel::open();
  const pid_t parent = getpid();
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0)
    throw std::system_error(errno, std::generic_category(), "cannot start a worker process");
  if (child == 0) {
    ends.first.close();
    beChild(open_, ends.second, parent);
  }
  child_ = child;
  ends.second.close();
  channel_.emplace(std::move(ends.first));
  return await("opening the device", {});
}

Worker::Reply Worker::ask(size_t index) {
  if (child_ == 0) {
    if (Reply greeting = start(); !greeting.failure.empty()) return greeting;
  }
  channel_->send(Kind::Request, std::to_string(index));
  return await("setting the case up", patience_);
}

Worker::Reply Worker::await(std::string step, std::chrono::milliseconds patience) {
  Channel::Message message = channel_->receive(patience);
  for (; message.kind == Kind::Step; message = channel_->receive(patience)) step = message.bytes;
  if (message.kind == Kind::Answer) return {std::move(message.bytes)};
  // A process closes its files only once its status is settled, so this kill cannot change that.
  const int status = kill();
  if (message.kind == Kind::Error) return {"", message.bytes};
  if (message.kind == Kind::Closed) return {"", describeEnd(status, step)};
  const char* const remedy = step.starts_with("running")
                                 ? ", which may never end; raise --timeout if it does"
                                 : "; raise --timeout to give that more time";
  return {"", fmt::format("stopped after {} s of {}{}",
                          std::chrono::duration<double>(patience).count(), step, remedy)};
}

std::string Worker::finish() {
  if (child_ == 0) return "";
  channel_->stopSending();
  const Channel::Message last = channel_->receive(patience_);
  const int status = kill();
  if (last.kind == Kind::Error) return last.bytes;
  if (last.kind == Kind::Silent) return "the device did not close in time";
  return status == 0 ? "" : describeEnd(status, "closing the device");
}

int Worker::kill() {
  int status = 0;
  if (child_ == 0) return status;
  ::kill(child_, SIGKILL);
  waitpid(std::exchange(child_, 0), &status, 0);
  channel_.reset();
  return status;
}

}  // namespace ptxvk::isolation
