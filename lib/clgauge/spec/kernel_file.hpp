// What a kernel file says, as plain values. docs/kernel-files.md describes each key.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "clgauge/spec/expression.hpp"
#include "clgauge/spec/types.hpp"

namespace clgauge {

/// A work size: one expression for each dimension. An empty local size leaves the choice to the driver.
using shape = std::vector<expression>;

/// Named expressions, in the file's order.
using definitions = std::vector<std::pair<std::string, expression>>;

/// An element passes within `absolute + relative * |expected|`.
struct tolerance {
  double absolute = 0;
  double relative = 0;
  std::optional<double> mean_absolute;  ///< a limit on the mean absolute error as well
  std::optional<double> mean_relative;  ///< a limit on the size of the mean signed relative error as well
};

struct reference_kernel {
  std::string source;
  std::string entry;
  shape global;
  shape local;
  std::vector<std::string> arguments;
};

struct expectation {
  enum class form { each, sum, kernel, file };

  form kind = form::each;
  expression formula;               ///< each: element i; sum: term i
  expression terms;                 ///< sum: how many terms there are
  std::optional<expression> depth;  ///< sum: the most additions that any term goes through
  reference_kernel kernel;
  std::filesystem::path file;
  std::optional<tolerance> allowed;  ///< replaces the bound that is derived otherwise
  std::string origin;
};

enum class argument_kind { value, global, constant, local, image };

struct argument {
  std::string name;
  std::string origin;  ///< "saxpy.toml:14"
  argument_kind kind = argument_kind::value;
  value_type type;
  expression count;               ///< of `type`, in a buffer or an image
  expression width;               ///< of an image, in pixels
  std::vector<expression> value;  ///< one for all lanes, or one for each
  std::optional<expression> fill;
  std::filesystem::path file;
  std::vector<expectation> expect;  ///< all must hold
  bool scratch = false;             ///< written by the kernel, and not checked
  bool any_order = false;           ///< its elements may come in any order, as from an atomic append

  [[nodiscard]] bool in_device_memory() const { return kind != argument_kind::value && kind != argument_kind::local; }
  [[nodiscard]] bool is_read() const { return fill || !file.empty(); }
  [[nodiscard]] bool is_written() const { return !expect.empty() || scratch; }
  [[nodiscard]] bool is_plain_scratch() const { return scratch && !is_read() && expect.empty(); }
};

struct tuning_space {
  std::vector<std::pair<std::string, std::vector<std::int64_t>>> macros;
  std::vector<shape> local;
  std::vector<expression> constraints;
  definitions start;  ///< where a search begins

  [[nodiscard]] bool empty() const { return macros.empty() && local.empty(); }
};

/// One fixed way through the device, measured as a pipeline row.
struct recipe {
  std::string strategy;
  std::size_t size = 0;
  bool largest_local = false;
  std::vector<argument> arguments;  ///< the file's, with the recipe's inputs and its further checks
};

/// Marks a kernel as one of the device's ceilings, which has no size in its name.
struct ceiling {
  expression size;
  bool grow = false;  ///< double the size until a launch is long enough to hide its overhead
  bool cold = false;  ///< flush the cache before every launch
};

struct kernel_file {
  std::string name;
  std::string origin;
  std::string source;  ///< OpenCL C, with its includes in place
  std::string entry;
  std::string options;
  std::vector<std::filesystem::path> include_directories;
  std::vector<std::string> features;
  std::vector<std::size_t> sizes;
  std::vector<std::size_t> pipeline_sizes;
  definitions parameters;
  shape global;
  shape local;
  std::optional<expression> flops, ops, bytes, accesses;
  std::vector<argument> arguments;
  tuning_space tune;
  std::optional<recipe> pipeline;
  std::optional<ceiling> peak;
  std::vector<std::filesystem::path> files;  ///< its source and its data
};

/// Reads a kernel file: one kernel, or one for each of its [peak.NAME] tables. Throws input_error.
std::vector<kernel_file> load_kernel_file(const std::filesystem::path& path);

/// The kernel files under kernels/.
std::vector<kernel_file> built_in_kernel_files();

}  // namespace clgauge
