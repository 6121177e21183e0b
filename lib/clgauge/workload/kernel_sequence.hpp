// A workload for what a kernel file cannot say: several kernels in a row, with inputs and a reference made in C++.
#pragma once

#include <concepts>
#include <optional>
#include <vector>

#include "clgauge/verify/spot_check.hpp"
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
  template <typename... Arguments>
  void launch(const std::string& entry, std::vector<std::size_t> global, std::vector<std::size_t> local,
              const Arguments&... arguments) {
    auto& kernel = add_launch(entry, std::move(global), std::move(local), sizeof...(arguments));
    std::size_t at = 0;
    (set_argument(kernel, at++, arguments), ...);
  }

  /// Its bytes start as those of the inputs and outputs. Set flops or ops to have a rate of them.
  work amount;

  [[nodiscard]] work declare() const override;
  void reset() override;
  void arm() override;
  void enqueue(trace& commands) override;
  void record() override { spot_check_.record(); }
  void confirm() override { spot_check_.confirm(); }
  check_report check() override;

 private:
  struct array {
    std::string name;
    value_type type;
    std::shared_ptr<device_region> memory;
    std::shared_ptr<host_input> initial;
    std::vector<std::byte> expected;
    std::optional<tolerance> allowed;
  };

  struct step {
    compute::kernel kernel;
    std::vector<std::size_t> global, local;
  };

  template <typename T>
  static value_type type_of() {
    static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "an array's elements are integers, float or double");
    if constexpr (std::floating_point<T>) return {sizeof(T) == 4 ? scalar_type::f32 : scalar_type::f64};
    return {integer_type(sizeof(T), std::is_signed_v<T>)};
  }

  template <typename T>
  static void set_argument(compute::kernel& kernel, std::size_t at, const T& value) {
    if constexpr (std::same_as<T, local_bytes>) {
      kernel.set_arg(at, value.bytes, nullptr);
    } else {
      kernel.set_arg(at, value);
    }
  }

  compute::buffer add(const std::string& name, value_type type, std::span<const std::byte> initial,
                      std::span<const std::byte> expected, std::optional<tolerance> allowed);
  compute::buffer add_scratch(const std::string& name, std::size_t bytes);
  compute::kernel& add_launch(const std::string& entry, std::vector<std::size_t> global, std::vector<std::size_t> local,
                              std::size_t arguments);

  workbench& bench_;
  compute::program program_;
  memory_need need_;
  std::vector<array> arrays_;
  std::vector<step> steps_;
  spot_check spot_check_;
};

}  // namespace clgauge
