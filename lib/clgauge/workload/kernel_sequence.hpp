// Builds the same model as a kernel file does, from inputs and a reference that were made in C++.
#pragma once

#include <boost/compute/image/image_sampler.hpp>
#include <concepts>
#include <optional>
#include <vector>

#include "clgauge/workload/workload.hpp"

namespace clgauge {

/// An argument that is `bytes` of local memory.
struct local_bytes {
  std::size_t bytes;
};

class kernel_sequence final : public workload {
 public:
  /// `source` is OpenCL C. Throws build_error.
  kernel_sequence(workbench& bench, const std::string& source, const std::string& options = "");

  /// A buffer that holds `values`, and that the kernels must leave as it is.
  template <typename T>
  compute::buffer input(const std::string& name, const std::vector<T>& values) {
    return add(name, type_of<T>(), std::as_bytes(std::span(values)), {}, std::nullopt);
  }

  /// A buffer that must come to hold `expected`: integers exactly, floating values as compare_listed says.
  template <typename T>
  compute::buffer output(const std::string& name, const std::vector<T>& expected,
                         std::optional<tolerance> allowed = {}) {
    return add(name, type_of<T>(), {}, std::as_bytes(std::span(expected)), allowed);
  }

  /// An output that holds `initial` before each run of the sequence.
  template <typename T>
  compute::buffer in_place(const std::string& name, const std::vector<T>& initial, const std::vector<T>& expected,
                           std::optional<tolerance> allowed = {}) {
    return add(name, type_of<T>(), std::as_bytes(std::span(initial)), std::as_bytes(std::span(expected)), allowed);
  }

  /// Room for what one kernel hands to the next.
  template <typename T>
  compute::buffer scratch(const std::string& name, std::size_t count) {
    return add_scratch(name, count * sizeof(T));
  }

  /// Appends a launch. An empty `local` leaves the choice to the driver. Arguments are buffers, local_bytes or values.
  /// The buffers that this object returns only stand for those that the launches will get.
  template <typename... Arguments>
  void launch(const std::string& entry, const std::vector<std::size_t>& global, const std::vector<std::size_t>& local,
              const Arguments&... arguments) {
    add_launch(entry, global, local, {passed(arguments)...});
  }

  /// The value of one of the macros that the workload's `tune` lists, in the variant that is being made.
  [[nodiscard]] std::int64_t tuned(const std::string& macro) const;

  /// Its bytes start as those of the inputs and outputs. Set flops or ops to have a rate of them.
  work amount;

  /// Throws input_error if it has no launch, or no output.
  [[nodiscard]] std::shared_ptr<const kernel_file> model() const;

  [[nodiscard]] work declare() const override;
  void reset() override { built().reset(); }
  void arm() override { built().arm(); }
  void enqueue(trace& commands) override { built().enqueue(commands); }
  void record() override { built().record(); }
  void confirm() override { built().confirm(); }
  check_report check() override { return built().check(); }
  [[nodiscard]] std::string show(std::size_t count) const override { return built().show(count); }

 private:
  template <typename T>
  static value_type type_of() {
    static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "an array's elements are integers, float or double");
    if constexpr (std::floating_point<T>) return {sizeof(T) == 4 ? scalar_type::f32 : scalar_type::f64};
    return {integer_type(sizeof(T), std::is_signed_v<T>)};
  }

  template <typename T>
  launch_argument passed(const T& value) {
    if constexpr (std::same_as<T, local_bytes>) {
      return passed_local(value.bytes);
    } else if constexpr (std::derived_from<T, compute::memory_object> || std::same_as<T, compute::image_sampler>) {
      return passed_object(value.get(), std::make_shared<T>(value));
    } else if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
      return passed_object(value, nullptr);
    } else if constexpr (std::is_arithmetic_v<T>) {
      return passed_bytes(std::as_bytes(std::span(&value, 1)), typing::exact, type_of<T>());
    } else {
      return passed_bytes(std::as_bytes(std::span(&value, 1)), typing::loose);
    }
  }

  static launch_argument passed_local(std::size_t bytes);
  static launch_argument passed_bytes(std::span<const std::byte> bytes, typing typed, value_type type = {});
  /// One of this sequence's buffers, or else an object of the program's own.
  launch_argument passed_object(const void* handle, std::shared_ptr<void> owner);

  compute::buffer add(const std::string& name, value_type type, std::span<const std::byte> initial,
                      std::span<const std::byte> expected, std::optional<tolerance> allowed);
  compute::buffer add_scratch(const std::string& name, std::size_t bytes);
  void add_launch(const std::string& entry, const std::vector<std::size_t>& global,
                  const std::vector<std::size_t>& local, std::vector<launch_argument> arguments);
  [[nodiscard]] workload& built() const;

  workbench& bench_;
  variant chosen_;
  kernel_file model_;
  std::vector<compute::buffer> stand_ins_;  ///< by argument
  mutable std::unique_ptr<workload> built_;
};

}  // namespace clgauge
