#include "clgauge/spec/record.hpp"

namespace clgauge {

record record::of(value_type type) {
  const auto width = size_of(type.scalar);
  record made{width * type.stored_lanes(), {{"", type.scalar}}};
  for (std::size_t lane = 0; lane < type.lanes; ++lane) made.fields[0].offsets.push_back(lane * width);
  return made;
}

std::optional<value_type> record::arithmetic() const {
  if (fields.size() != 1 || !fields[0].name.empty()) return std::nullopt;
  return value_type{fields[0].type, fields[0].offsets.size()};
}

std::vector<std::string> record::field_names() const {
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const auto& each : fields) names.push_back(each.name);
  return names;
}

std::size_t record::scalars() const {
  std::size_t count = 0;
  for (const auto& each : fields) count += each.offsets.size();
  return count;
}

bool names_field(std::string_view name, std::string_view field) {
  return name.empty() || (field.starts_with(name) && (field.size() == name.size() || field[name.size()] == '.'));
}

}  // namespace clgauge
