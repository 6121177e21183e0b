#include "clgauge/capture/typed_form.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <set>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/device/signature.hpp"
#include "clgauge/platform/files.hpp"
#include "clgauge/workload/type_probe.hpp"

namespace clgauge {
namespace {

/// A longer value is no easier to read as numbers.
constexpr std::size_t most_listed = 256;

/// Nothing if a kernel file's number cannot stand for exactly these bytes.
std::optional<std::string> number_text(scalar_type type, std::span<const std::byte> bytes) {
  const double value = load({type, bytes.first(size_of(type))}, 0);
  if (!std::isfinite(value) || (value == 0 && std::signbit(value)) || (!is_floating(type) && std::abs(value) >= 0x1p53))
    return std::nullopt;
  if (!is_floating(type)) return fmt::format("{:.0f}", value);
  return type == scalar_type::f32 ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
}

std::optional<std::string> value_text(const record& layout, std::span<const std::byte> bytes) {
  if (layout.size != bytes.size() || layout.scalars() > most_listed) return std::nullopt;
  std::vector<std::string> fields;
  for (const auto& field : layout.fields) {
    std::vector<std::string> numbers;
    for (const auto offset : field.offsets) {
      const auto number = number_text(field.type, bytes.subspan(offset));
      if (!number) return std::nullopt;
      numbers.push_back(*number);
    }
    auto text = numbers.size() == 1 ? numbers[0] : fmt::format("[{}]", fmt::join(numbers, ", "));
    if (field.name.empty()) return text;
    fields.push_back(fmt::format("{} = {}", field.name, text));
  }
  return fmt::format("{{ {} }}", fmt::join(fields, ", "));
}

class form_typer {
 public:
  form_typer(workbench& bench, const captured_launch& launch, const kernel_file& file,
             const std::filesystem::path& folder)
      : bench_(bench),
        launch_(launch),
        folder_(folder),
        program_{file.source, file.options},
        form_(untyped_form(launch)) {}

  launch_form run() && {
    const auto kernel =
        find_kernel(bench_.device.program(program_.source, program_.options), launch_.entry, "the capture");
    if (!has_signature(kernel)) return std::move(form_);
    parameters_ = parameters_of(kernel);
    if (parameters_.size() != launch_.arguments.size())
      throw std::runtime_error("built again, it takes other arguments");
    for (std::size_t at = 0; at < parameters_.size(); ++at) type_argument(at);
    for (std::size_t at = 0; at < form_.buffers.size(); ++at) type_buffer(at);
    return std::move(form_);
  }

 private:
  [[nodiscard]] std::optional<record> layout(const std::string& type) const {
    if (const auto known = parse_type(type)) return record::of(*known);
    try {
      return *layout_of(bench_, program_, type, "");
    } catch (const input_error&) {
      return std::nullopt;
    }
  }

  void type_argument(std::size_t at) {
    const auto& given = launch_.arguments[at];
    const auto& parameter = parameters_[at];
    auto& own = form_.arguments[at];
    own.name = parameter.name;
    if (given.memory || given.sampler) return;
    if (parameter.space == "local") {
      const auto element = size_on_device(bench_, program_, parameter.type);
      own.text = fmt::format("\"local[{}]\"", (given.size + element - 1) / element);
    } else if (!parameter.space.empty()) {
      // A handle would mean nothing in another process.
      if (given.value.find_first_not_of('0') != std::string::npos)
        throw std::runtime_error(fmt::format("an extension's function made what it gets as '{}'", parameter.name));
      own.text = "\"NULL\"";
    } else if (const auto fields = layout(parameter.type)) {
      own.text = value_text(*fields, from_hex(given.value).value()).value_or(own.text);
    }
  }

  std::string free_name(std::string name) {
    if (!is_identifier(name)) name = "buffer";
    while (!names_.insert(name).second) name += '_';
    return name;
  }

  void type_buffer(std::size_t memory) {
    auto& own = form_.buffers[memory];
    std::set<std::string> types;
    auto divisor = launch_.memories[memory].bytes;
    own.may_be_written = false;
    for (std::size_t at = 0; at < parameters_.size(); ++at) {
      const auto& given = launch_.arguments[at];
      if (given.memory != memory) continue;
      if (types.empty()) own.name = free_name(parameters_[at].name);
      types.insert(parameters_[at].type);
      divisor = std::gcd(divisor, std::gcd(given.first, given.size));
      own.may_be_written = own.may_be_written || !parameters_[at].read_only;
    }
    if (launch_.memories[memory].image) {
      if (own.may_be_written) own.use = buffer_form::role::output;
    } else if (const auto element = types.size() == 1 ? layout(*types.begin()) : std::nullopt) {
      set_type(launch_.memories[memory], *types.begin(), *element, divisor, own);
    }
  }

  /// `divisor` divides all lengths and offsets, in bytes.
  void set_type(const captured_memory& memory, const std::string& name, const record& element, std::size_t divisor,
                buffer_form& own) const {
    auto type = element.arithmetic();
    if (type && divisor % element.size != 0) type->lanes = 1;
    if (type && size_of(type->scalar) == 1 && divisor % sizeof(float) == 0 && holds_floats(memory)) {
      type = value_type{scalar_type::f32};
      own.remark = "the kernel takes bytes, which look like floats";
    }
    const auto size = type ? record::of(*type).size : element.size;
    if (divisor % size != 0) return;
    own.type = type ? name_of(*type) : name;
    own.element = size;
  }

  /// A library that passes all arrays as bytes names their types in its options.
  [[nodiscard]] bool holds_floats(const captured_memory& memory) const {
    if (!program_.options.contains("float") && !program_.source.contains("float")) return false;
    const auto before = read_file(folder_ / memory.before, SIZE_MAX),
               after = read_file(folder_ / memory.after, SIZE_MAX);
    // What an output held before may be anything.
    std::string written;
    for (std::size_t at = 0; at < after.size() && memory.before != memory.after; at += sizeof(float)) {
      if (before.compare(at, sizeof(float), after, at, sizeof(float)) != 0) written.append(after, at, sizeof(float));
    }
    return looks_like_floats(std::as_bytes(std::span(written.empty() ? after : written)));
  }

  workbench& bench_;
  const captured_launch& launch_;
  const std::filesystem::path& folder_;
  program_text program_;
  launch_form form_;
  std::vector<kernel_parameter> parameters_;
  std::set<std::string> names_{"i", "n", "local", "NULL"};
};

}  // namespace

bool looks_like_floats(std::span<const std::byte> bytes) {
  const array_view floats{scalar_type::f32, bytes};
  std::size_t usual = 0, odd = 0, flat = 0;
  for (std::size_t at = 0; at < floats.size(); ++at) {
    const double size = std::abs(load(floats, at));
    if (size != 0) ++(size > 0x1p-40 && size < 0x1p40 ? usual : odd);
    // Neighbouring pixels of 8 bits are alike, whereas a float's bytes have nothing to do with each other.
    const auto step = std::to_integer<int>(bytes[4 * at + 3]) - std::to_integer<int>(bytes[4 * at + 2]);
    if (size != 0 && std::abs(step) < 8) ++flat;
  }
  return usual > 0 && odd * 100 <= usual && flat * 2 < usual;
}

launch_form typed_form(workbench& bench, const captured_launch& launch, const kernel_file& file,
                       const std::filesystem::path& folder) {
  return form_typer(bench, launch, file, folder).run();
}

}  // namespace clgauge
