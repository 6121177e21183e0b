// The observer's end of observer_link.hpp: its socket, and the ring of each process.
#pragma once

#include <functional>
#include <list>
#include <memory>

#include "clgauge/platform/observer_link.hpp"

namespace clgauge {

class observer_port {
 public:
  observer_port();
  observer_port(const observer_port&) = delete;
  observer_port& operator=(const observer_port&) = delete;
  ~observer_port() { close(socket_); }

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Readable while a request waits.
  [[nodiscard]] int descriptor() const { return socket_; }
  /// Null if none does.
  [[nodiscard]] std::unique_ptr<connection> accept() const;

  /// A path under which other processes can open a file that is in memory, for as long as this object lives.
  std::string share(std::string_view contents);
  /// The same, for a new ring that `owner` writes.
  std::string add_ring(pid_t owner);
  /// Shows all that is new in the rings. Those of processes that have ended are then dropped.
  void read_rings(const std::function<void(pid_t, const command_record&)>& take);

 private:
  class memory_file {
   public:
    explicit memory_file(std::string_view contents);
    memory_file(const memory_file&) = delete;
    memory_file& operator=(const memory_file&) = delete;
    ~memory_file();

    [[nodiscard]] std::string path() const;
    [[nodiscard]] void* bytes() const { return bytes_; }

   private:
    int descriptor_;
    std::size_t size_;
    void* bytes_;
  };

  std::string name_;
  int socket_;
  std::list<memory_file> shared_;
  std::list<std::pair<pid_t, memory_file>> rings_;
};

}  // namespace clgauge
