// What a kernel file says, as plain values. docs/kernel-files.md describes each key.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "clgauge/base/variant.hpp"
#include "clgauge/spec/expression.hpp"
#include "clgauge/spec/formula.hpp"
#include "clgauge/spec/record.hpp"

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

/// Stored values: a file, or the bytes that a C++ program gave.
struct array_source {
  std::filesystem::path path;  ///< with {n} for the size
  /// The array in an .npz file. Unless it was asked for by name, an archive's only array will do too.
  std::string member;
  bool named = false;
  std::shared_ptr<const std::vector<std::byte>> contents;

  [[nodiscard]] bool empty() const { return path.empty() && !contents; }
};

struct launch_step;

/// Launches that compute an output in another way.
struct reference_kernel {
  std::string source;
  std::vector<launch_step> steps;
  std::optional<shape> local;  ///< in place of the file's
};

struct expectation {
  enum class form { each, sum, kernel, file };

  form kind = form::each;
  definitions formulas;             ///< each: element i, by field; sum: term i
  expression terms;                 ///< sum: how many terms there are
  std::optional<expression> depth;  ///< sum: the most additions that any term goes through
  reference_kernel kernel;
  array_source file;
  std::optional<tolerance> allowed;  ///< replaces the bound that is derived otherwise
  std::string origin;
};

enum class argument_kind { value, global, constant, local, image, sampler };

/// How closely an argument is held to the type of its parameter.
enum class typing {
  exact,
  loose,          ///< only a value's size counts
  from_signature  ///< it has the parameter's
};

struct image_format {
  std::optional<expression> width, height, layers;  ///< in pixels
  std::string channels;                             ///< "RGBA"
  bool normalized = false;
};

/// Whatever can be passed to a kernel. In a list by field, the empty name stands for all of them.
struct argument {
  std::string name;
  std::string origin;  ///< "saxpy.toml:14"
  argument_kind kind = argument_kind::value;
  typing typed = typing::exact;
  value_type type;  ///< uchar for a struct
  /// A struct or a typedef of the source, which only the device's compiler can lay out. A buffer has none once its file
  /// is prepared, and then has the layout if it is a struct.
  std::string type_name;
  std::shared_ptr<const record> layout;
  std::optional<expression> count;  ///< of its type; without it, as many as its file has
  image_format image;
  /// By field: one for all of its scalars, or one for each.
  std::vector<std::pair<std::string, std::vector<expression>>> value;
  std::vector<std::byte> value_bytes;  ///< in place of that, from C++
  std::shared_ptr<void> owner;         ///< keeps alive the object of which those are the handle
  definitions fill;
  array_source file;
  std::vector<expectation> expect;  ///< all must hold
  bool scratch = false;             ///< written by the kernels, whether or not it is checked
  bool any_order = false;           ///< its elements may come in any order, as from an atomic append
  /// For a reference that is yet to come from the data command.
  std::optional<tolerance> data_tolerance;

  [[nodiscard]] bool in_device_memory() const {
    return kind == argument_kind::global || kind == argument_kind::constant || kind == argument_kind::image;
  }
  [[nodiscard]] bool is_read() const { return !fill.empty() || !file.empty(); }
  [[nodiscard]] bool is_written() const { return !expect.empty() || scratch; }
  [[nodiscard]] bool is_plain_scratch() const { return scratch && !is_read(); }
  [[nodiscard]] record element() const { return layout ? *layout : record::of(type); }
};

struct launch_argument {
  /// One of the file's arguments; or else `own`, which is worked out anew for each launch.
  std::optional<std::size_t> named;
  argument own;
  /// For a part of a buffer: its first element, and the one past its last.
  std::optional<expression> first, end;
};

/// A launch, or a loop around several.
struct launch_step {
  std::string origin;
  std::string entry;  ///< empty for a loop
  shape global, offset;
  shape local;  ///< without it, the variant's
  std::vector<launch_argument> arguments;
  std::vector<launch_step> body;
  std::optional<expression> repeat;
  std::string counter = "step";
  /// After each repetition, each of these names stands for what the next one stood for.
  std::vector<std::vector<std::size_t>> swaps;
  /// Its arguments are the file's [[arg]] tables, whose address spaces are then those of its parameters.
  bool spelt_out = false;
};

struct tuning_space {
  std::vector<std::pair<std::string, std::vector<macro_value>>> macros;
  std::vector<shape> local;
  std::vector<expression> constraints;
  std::vector<expression> worth_trying;  ///< like constraints, but the plain variant need not meet them
  definitions start;                     ///< where a search begins
  /// What first_combination has found, by n and the device's numbers. Each trial asks for it, and it can take seconds.
  mutable std::map<std::pair<std::size_t, number_table>, std::vector<int>> first_combinations;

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

/// The one model of a kernel benchmark: named arguments, and the launches that they are passed to.
struct kernel_file {
  std::string name;
  std::string origin;
  std::string source;  ///< OpenCL C, with its includes in place
  std::string options;
  std::vector<std::filesystem::path> include_directories;
  std::vector<std::string> features;
  std::vector<std::size_t> sizes;
  std::vector<std::size_t> pipeline_sizes;
  definitions parameters;
  shape local;  ///< the plain variant's
  std::optional<expression> flops, ops, bytes, accesses;
  std::vector<argument> arguments;
  std::vector<launch_step> steps;
  std::vector<std::string> data_command;
  std::string data_origin;
  std::filesystem::path folder;  ///< where that runs
  tuning_space tune;
  std::optional<recipe> pipeline;
  std::optional<ceiling> peak;
  std::vector<std::filesystem::path> files;  ///< its source and its data
  std::string text;                          ///< a fingerprint of the TOML that it was read from
  std::string defines;                       ///< [define] as options; the source has them already

  /// False while its buffers still wait for the data command, or for the compiler to lay them out.
  [[nodiscard]] bool is_prepared() const;
  /// The ceiling that its flops are held against: "fp64", "fp32" or "fp16".
  [[nodiscard]] std::string flop_type() const;
};

/// The file with the launches of that reference in place of its own, and no macros but those of `plain`.
kernel_file reference_file(kernel_file file, const expectation& expect, const variant& plain);
/// The file with its recipe's inputs and checks.
kernel_file recipe_file(kernel_file file);

/// Reads a kernel file: one benchmark for each of its [peak.NAME] tables, or else for each combination of the values
/// that it lists. Throws input_error.
std::vector<kernel_file> load_kernel_file(const std::filesystem::path& path);

/// The kernel files under kernels/.
std::vector<kernel_file> built_in_kernel_files();

}  // namespace clgauge
