// How an application that is being profiled or captured talks to its observer, the clgauge that started it.
//
// The times of commands go through a ring in shared memory, which costs no system call and outlives a crash. All else
// is a request on a connection of its own, since an application may close any descriptor that it finds: a CBOR map with
// an "op", then any payloads, and a CBOR map in reply. Both ends compile this header, so it needs no library.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <string_view>

namespace clgauge {

/// It holds the name of the observer's socket.
inline constexpr const char* observer_variable = "CLGAUGE_OBSERVER";

using message = nlohmann::json;

enum class command_kind : std::uint32_t { launch, write, read, copy, fill, map, unmap };

struct command_record {
  command_kind kind = command_kind::launch;
  /// As the observer has numbered them.
  std::uint32_t queue = 0, kernel = 0;
  std::array<std::uint32_t, 3> local{};
  /// 0 past its dimensions. For a transfer, the first is its bytes.
  std::array<std::uint64_t, 3> global{};
  /// On the host's steady clock, in nanoseconds: before it was enqueued, and after it was seen to be complete.
  std::uint64_t enqueued = 0, seen = 0;
  /// On the device's; 0 if the driver gives none. Only a queue's first command has `queued`.
  std::uint64_t queued = 0, start = 0, end = 0;
};

/// One process writes, and the observer reads.
struct command_ring {
  static constexpr std::size_t length = 1U << 15U;

  alignas(64) std::atomic<std::uint64_t> written;
  alignas(64) std::atomic<std::uint64_t> read;
  std::array<command_record, length> records;
};

struct link_broken : std::runtime_error {
  link_broken() : runtime_error("the connection between clgauge and the application broke") {}
};

/// An address in Linux's abstract namespace, which leaves no file behind.
struct socket_address {
  explicit socket_address(std::string_view name) { name.copy(&value.sun_path[1], sizeof value.sun_path - 1); }
  [[nodiscard]] const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&value); }

  sockaddr_un value{AF_UNIX, {}};
};

/// Frames of a length and that many bytes. Its members throw link_broken.
class connection {
 public:
  explicit connection(int descriptor) : descriptor_(descriptor) {}
  connection(const connection&) = delete;
  connection& operator=(const connection&) = delete;
  ~connection() { close(descriptor_); }

  /// The process at the other end. One of another user is refused.
  [[nodiscard]] pid_t peer() const {
    ucred other{};
    socklen_t size = sizeof other;
    if (getsockopt(descriptor_, SOL_SOCKET, SO_PEERCRED, &other, &size) != 0 || other.uid != geteuid())
      throw link_broken();
    return other.pid;
  }

  void connect_to(std::string_view name) const {
    const socket_address address(name);
    while (connect(descriptor_, address.get(), sizeof address.value) != 0) {
      if (errno != EINTR) throw link_broken();
    }
    static_cast<void>(peer());
  }

  void send_bytes(std::string_view bytes) const {
    const std::uint64_t length = bytes.size();
    const auto put = [this](const char* from, std::size_t size) { return send(descriptor_, from, size, MSG_NOSIGNAL); };
    move_all(reinterpret_cast<const char*>(&length), sizeof length, put);
    move_all(bytes.data(), bytes.size(), put);
  }

  [[nodiscard]] std::string receive_bytes() const {
    std::uint64_t length = 0;
    const auto get = [this](char* to, std::size_t size) { return recv(descriptor_, to, size, 0); };
    move_all(reinterpret_cast<char*>(&length), sizeof length, get);
    std::string bytes(length, '\0');
    move_all(bytes.data(), bytes.size(), get);
    return bytes;
  }

  void send_message(const message& said) const {
    std::string bytes;
    message::to_cbor(said, bytes);
    send_bytes(bytes);
  }

  [[nodiscard]] message receive_message() const { return message::from_cbor(receive_bytes()); }

 private:
  template <typename Byte, typename Step>
  static void move_all(Byte* bytes, std::size_t size, Step step) {
    for (std::size_t done = 0; done < size;) {
      const auto count = step(bytes + done, size - done);
      if (count == 0 || (count < 0 && errno != EINTR)) throw link_broken();
      if (count > 0) done += static_cast<std::size_t>(count);
    }
  }

  int descriptor_;
};

}  // namespace clgauge
