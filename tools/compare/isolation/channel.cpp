#include "tools/compare/isolation/channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <system_error>
#include <utility>

namespace ptxvk::isolation {
namespace {

/// The kind and the size.
using Header = std::array<uint64_t, 2>;

/// Repeats a system call that may move only part of the bytes.
template <typename Move>
bool moveAll(size_t size, Move move) {
  for (size_t done = 0; done < size;) {
    const ssize_t moved = move(done);
    if (moved <= 0 && (moved == 0 || errno != EINTR)) return false;
    if (moved > 0) done += static_cast<size_t>(moved);
  }
  return true;
}

}  // namespace

std::pair<Channel, Channel> Channel::open() {
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot connect to a worker process");
  return {Channel(sockets[0]), Channel(sockets[1])};
}

Channel::Channel(Channel&& other) noexcept : socket_(std::exchange(other.socket_, -1)) {}

void Channel::stopSending() const { shutdown(socket_, SHUT_WR); }

void Channel::close() {
  if (socket_ >= 0) ::close(std::exchange(socket_, -1));
}

void Channel::send(Kind kind, std::string_view bytes) const {
  const Header header{static_cast<uint64_t>(kind), bytes.size()};
  for (const std::string_view part :
       {std::string_view(reinterpret_cast<const char*>(header.data()), sizeof(header)), bytes}) {
    moveAll(part.size(), [&](size_t done) {
      return ::send(socket_, &part[done], part.size() - done, MSG_NOSIGNAL);
    });
  }
}

Channel::Message Channel::receive(std::chrono::milliseconds patience) const {
  pollfd wanted{.fd = socket_, .events = POLLIN};
  if (patience.count() != 0 && poll(&wanted, 1, static_cast<int>(patience.count())) == 0)
    return {Kind::Silent};
  const auto fill = [&](void* data, size_t size) {
    return moveAll(size, [&](size_t done) {
      return read(socket_, static_cast<char*>(data) + done, size - done);
    });
  };
  Header header{};
  if (!fill(header.data(), sizeof(header))) return {Kind::Closed};
  Message message{static_cast<Kind>(header[0]), std::string(header[1], '\0')};
  if (!fill(message.bytes.data(), message.bytes.size())) return {Kind::Closed};
  return message;
}

}  // namespace ptxvk::isolation
