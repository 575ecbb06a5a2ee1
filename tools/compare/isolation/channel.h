#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace ptxvk::isolation {

/// One end of a connection between two processes.
class Channel {
 public:
  enum class Kind : uint8_t { Request, Step, Answer, Error, Closed, Silent };
  struct Message {
    Kind kind;
    std::string bytes{};
  };

  static std::pair<Channel, Channel> open();
  Channel(Channel&& other) noexcept;
  Channel& operator=(Channel&&) = delete;
  ~Channel() { close(); }

  /// A message to a closed end is lost, and the next `receive` says so.
  void send(Kind kind, std::string_view bytes) const;
  /// Gives `Silent` if nothing comes within `patience`, where 0 means for ever.
  [[nodiscard]] Message receive(std::chrono::milliseconds patience = {}) const;
  /// The other end receives `Closed`, and can still send.
  void stopSending() const;
  void close();

 private:
  explicit Channel(int socket) : socket_(socket) {}

  int socket_;
};

}  // namespace ptxvk::isolation
