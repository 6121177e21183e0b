// CLGAUGE_JSON(type, members...) defines to_json and from_json for a plain struct whose keys are its members' names.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "clgauge/results/json.hpp"

// The library's own macro is for its unordered type only.
#define CLGAUGE_JSON(type, ...) CLGAUGE_JSON_LINKED(inline, type, __VA_ARGS__)
#define CLGAUGE_JSON_LINKED(linkage, type, ...)                                 \
  linkage void to_json(json& out, const type& value) {                          \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(CLGAUGE_JSON_WRITE, __VA_ARGS__)); \
  }                                                                             \
  linkage void from_json(const json& in, type& value) {                         \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(CLGAUGE_JSON_READ, __VA_ARGS__));  \
  }
#define CLGAUGE_JSON_WRITE(member) write_field(out, #member, value.member);
#define CLGAUGE_JSON_READ(member) read_field(in, #member, value.member);

namespace clgauge {

template <typename T>
void write_field(json& out, const char* key, const T& value) {
  out[key] = value;
}

/// An empty optional has no key.
template <typename T>
void write_field(json& out, const char* key, const std::optional<T>& value) {
  if (value) out[key] = *value;
}

/// A missing key leaves the value as it is.
template <typename T>
void read_field(const json& in, const char* key, T& value) {
  if (in.contains(key)) in.at(key).get_to(value);
}

template <typename T>
void read_field(const json& in, const char* key, std::optional<T>& value) {
  if (in.contains(key)) value = in.at(key).template get<T>();
}

}  // namespace clgauge
