#include "clgauge/platform/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <fstream>
#include <memory>
#include <optional>
#include <random>
#include <regex>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"

namespace clgauge {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot(std::string_view verb, const fs::path& path, std::string_view cause) {
  throw input_error(fmt::format("cannot {} {}: {}", verb, path.string(), cause));
}

/// The open file that a name such as /dev/stdout stands for. Opened anew, it would lose its place.
std::optional<int> descriptor_named(const fs::path& path) {
  static const std::regex form(R"(/dev/(?:(stdout)|stderr)|/(?:dev|proc/self)/fd/(\d{1,6}))");
  std::cmatch parts;
  if (!std::regex_match(path.c_str(), parts, form)) return std::nullopt;
  return parts[2].matched ? std::stoi(parts.str(2)) : (parts[1].matched ? STDOUT_FILENO : STDERR_FILENO);
}

void write_through(const fs::path& path, std::string_view contents, const fs::path& shown_as) {
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const auto open = descriptor_named(path);
  const std::unique_ptr<std::FILE, decltype(close)> file(
      open ? fdopen(dup(*open), "w") : std::fopen(path.c_str(), "we"), close);
  if (!file || std::fwrite(contents.data(), 1, contents.size(), file.get()) != contents.size() ||
      std::fflush(file.get()) != 0 || (fsync(fileno(file.get())) != 0 && errno != EINVAL)) {
    cannot("write", shown_as, std::strerror(errno));
  }
}

/// A hidden file beside its target. It is removed unless it was renamed.
struct draft {
  explicit draft(const fs::path& target)
      : path(target.parent_path() / fmt::format(".clgauge-{:x}-{:x}.tmp", getpid(), std::random_device{}())) {}
  draft(const draft&) = delete;
  draft& operator=(const draft&) = delete;
  ~draft() { unlink(path.c_str()); }

  fs::path path;
};

}  // namespace

std::shared_ptr<const fs::path> temporary_name() {
  std::random_device random;
  std::error_code unusable;
  const auto name = fs::absolute(fs::temp_directory_path(unusable) /
                                 fmt::format("clgauge-{:x}{:x}{:x}", random(), random(), random()));
  return {new fs::path(name), [](const fs::path* path) {
            std::error_code ignored;
            fs::remove_all(*path, ignored);
            delete path;
          }};
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || descriptor_named(path);
}

std::size_t size_of_file(const fs::path& path) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  if (error) cannot("read", path, is_stream(path) ? "it is not a regular file" : error.message());
  return size;
}

std::string read_file(const fs::path& path, std::size_t limit) {
  const auto size = size_of_file(path);
  if (size > limit) cannot("read", path, "it is over the limit of " + format_bytes(static_cast<double>(limit)));
  std::string contents(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(contents.data(), std::ssize(contents))) {
    cannot("read", path, std::strerror(errno));
  }
  return contents;
}

fs::path sysfs() {
  const char* moved = std::getenv("CLGAUGE_SYSFS");
  return moved != nullptr ? moved : "/sys";
}

std::string read_system_line(const fs::path& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  return trimmed(line);
}

std::size_t read_system_number(const std::filesystem::path& path, std::string_view key) {
  std::ifstream words(path);
  for (std::string word; word != key && words >> word;) {
  }
  std::size_t number = 0;
  words >> number;
  return number;
}

void require_writable(const fs::path& path) {
  if (is_stream(path)) return;
  std::error_code error;
  if (fs::is_directory(path, error)) cannot("write", path, "it is a directory");
  const auto directory = fs::absolute(path).parent_path();
  fs::create_directories(directory, error);
  if (error) cannot("create the directory", directory, error.message());
  write_through(draft(path).path, "\n", directory);
}

void require_not_an_input(std::string_view option, const fs::path& output, const std::vector<fs::path>& inputs) {
  for (const auto& input : inputs) {
    if (std::error_code missing; fs::equivalent(output, input, missing))
      throw input_error(fmt::format("{} {}: that is one of the inputs, and would be lost; name another file", option,
                                    output.string()));
  }
}

void replace_file(const fs::path& path, std::string_view contents) {
  if (is_stream(path)) return write_through(path, contents, path);
  const auto target = fs::weakly_canonical(path);
  const draft written(target);
  write_through(written.path, contents, path);
  if (std::rename(written.path.c_str(), target.c_str()) != 0) cannot("write", path, std::strerror(errno));
}

fs::path create_file(const fs::path& path, std::string_view contents) {
  const draft written(path);
  write_through(written.path, contents, path);
  auto target = path;
  for (int attempt = 2;; ++attempt) {
    // Both calls refuse an existing name. NFS has only the second; FAT only the first.
    if (renameat2(AT_FDCWD, written.path.c_str(), AT_FDCWD, target.c_str(), RENAME_NOREPLACE) == 0 ||
        link(written.path.c_str(), target.c_str()) == 0) {
      return target;
    }
    if (errno != EEXIST) cannot("write", target, std::strerror(errno));
    target.replace_filename(fmt::format("{}-{}{}", path.stem().string(), attempt, path.extension().string()));
  }
}

fs::path user_cache_directory() {
  if (const char* own = std::getenv("XDG_CACHE_HOME"); own != nullptr && *own == '/') return own;
  const char* home = std::getenv("HOME");
  return home != nullptr && *home == '/' ? fs::path(home) / ".cache" : fs::path();
}

fs::path file_in_memory(std::string_view contents) {
  const int file = memfd_create("clgauge", 0);
  if (file < 0 || write(file, contents.data(), contents.size()) != std::ssize(contents))
    cannot("write", "a file in memory", std::strerror(errno));
  return fmt::format("/proc/self/fd/{}", file);
}

}  // namespace clgauge
