// Reading files within a limit, and writing them so that nothing is ever half written or lost.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace clgauge {

/// Such as /dev/stdout or a pipe, which renaming over it would destroy.
bool is_stream(const std::filesystem::path& path);

/// The size of a regular file. Throws input_error with the cause.
std::size_t size_of_file(const std::filesystem::path& path);

/// The whole of a regular file of at most `limit` bytes. Throws input_error with the cause.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

/// /sys, unless CLGAUGE_SYSFS says where else it is.
std::filesystem::path sysfs();

/// The first line of one of the kernel's pseudo-files, or nothing if this machine has no such file.
std::string read_system_line(const std::filesystem::path& path);

/// Such a file's first number or, in a file of keys and values, the one after `key`; 0 if there is none.
std::size_t read_system_number(const std::filesystem::path& path, std::string_view key = {});

/// Creates the file's directory and proves that the file can be written there. Throws input_error.
void require_writable(const std::filesystem::path& path);

/// Throws input_error, naming `option`, if writing `output` would replace one of `inputs`.
void require_not_an_input(std::string_view option, const std::filesystem::path& output,
                          const std::vector<std::filesystem::path>& inputs);

/// Writes `path` atomically, in place of any file of that name. Throws input_error.
void replace_file(const std::filesystem::path& path, std::string_view contents);

/// Writes atomically under the first free name of NAME.EXT, NAME-2.EXT, ... and returns it. Throws input_error.
std::filesystem::path create_file(const std::filesystem::path& path, std::string_view contents);

/// A name in $TMPDIR or /tmp that no one can guess. Whatever is created under it is removed with the last copy of this.
std::shared_ptr<const std::filesystem::path> temporary_name();

/// $XDG_CACHE_HOME, or else ~/.cache; empty if the user has no home.
std::filesystem::path user_cache_directory();

/// The path of a file that is only in memory, and that a program which this process becomes can still open.
std::filesystem::path file_in_memory(std::string_view contents);

}  // namespace clgauge
