// Puts functions of this library into a table of OpenCL's entry points, in front of the driver's.
#pragma once

#include <CL/cl_icd.h>

#include <cstddef>
#include <string>

namespace clgauge::interpose {

/// The entry points that this library stands in front of, for an OpenCL object.
const cl_icd_dispatch& driver(const void* object);

class hook_table {
 public:
  /// An older driver's table has fewer `bytes` than the header's.
  hook_table(cl_icd_dispatch& table, std::size_t bytes) : table_(table), bytes_(bytes) {}

  /// `Body` is a lambda without captures. It gets the driver's own function, and then the arguments.
  template <auto Entry, typename Body>
  void add(Body /*body*/) {
    auto& slot = table_.*Entry;
    const auto offset = reinterpret_cast<std::byte*>(&slot) - reinterpret_cast<std::byte*>(&table_);
    if (static_cast<std::size_t>(offset) < bytes_ && slot != nullptr) slot = wrapper<Entry, Body>(slot);
  }

 private:
  template <auto Entry, typename Body, typename Result, typename First, typename... Rest>
  static auto wrapper(Result (* /*like*/)(First*, Rest...)) {
    return +[](First* first, Rest... rest) -> Result { return Body{}(driver(first).*Entry, first, rest...); };
  }

  /// clWaitForEvents is the one call whose first argument is no object.
  template <auto Entry, typename Body>
  static auto wrapper(cl_api_clWaitForEvents /*like*/) {
    return +[](cl_uint count, const cl_event* events) {
      return Body{}(driver(count > 0 && events != nullptr ? events[0] : nullptr).*Entry, count, events);
    };
  }

  cl_icd_dispatch& table_;
  std::size_t bytes_;
};

/// Whatever goes wrong in this library must not reach the application.
template <typename Step>
void quietly(Step step) noexcept {
  try {
    step();
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
}

/// The answer to a query such as clGetMemObjectInfo; 0 if it fails.
template <typename T, auto Query, typename Object>
T info(Object object, cl_uint name) {
  T value{};
  (driver(object).*Query)(object, name, sizeof(T), &value, nullptr);  // NOLINT(bugprone-sizeof-expression)
  return value;
}

template <auto Query, typename Object>
std::string text_info(Object object, cl_uint name) {
  std::size_t size = 0;
  (driver(object).*Query)(object, name, 0, nullptr, &size);
  std::string text(size, '\0');
  (driver(object).*Query)(object, name, size, text.data(), nullptr);
  return text.erase(text.find_last_not_of('\0') + 1);
}

}  // namespace clgauge::interpose
