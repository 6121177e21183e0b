#include "clgauge/workload/type_probe.hpp"

#include <fmt/format.h>

#include "clgauge/base/error.hpp"
#include "clgauge/base/program_forms.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/spec/combinations.hpp"
#include "clgauge/spec/declarations.hpp"

namespace clgauge {
namespace {

constexpr std::size_t max_type_bytes = 16 * mebi;

// -2 over 2 tells a field's kind by its top byte: FF if it is signed, 7F if it is unsigned, and BF or BC if it floats.
constexpr std::string_view probe_source = R"(
#define CLGAUGE_ARRAY(k, f) clgauge_out[k] = sizeof(clgauge_two[0] f) / sizeof(clgauge_two[0] f[0]); clgauge_out[k + 1] = sizeof(clgauge_two[0] f[0]);
#define CLGAUGE_SCALARS(k, f) clgauge_two[0] f = -2; clgauge_two[1] f = 2; clgauge_two[0] f /= clgauge_two[1] f; \
  clgauge_out[k] = (__global uchar*)&(clgauge_two[0] f) - clgauge_room; clgauge_out[k + 1] = vec_step(clgauge_two[0] f); \
  clgauge_out[k + 2] = sizeof(clgauge_two[0] f) / clgauge_out[k + 1]; clgauge_out[k + 3] = clgauge_room[clgauge_out[k] + clgauge_out[k + 2] - 1];
__kernel void clgauge_probe(__global uint* clgauge_out, __global uchar* clgauge_room, uint clgauge_room_bytes) {{
  __global {0}* clgauge_two = (__global {0}*)clgauge_room;
  clgauge_out[0] = sizeof({0});
  if (clgauge_room_bytes < 2 * sizeof({0})) return;
{1}}}
)";

/// The statements that probe each field, and how to read what they find.
class probe {
 public:
  probe() = default;
  explicit probe(const declared_type& type) { add(type, "", "", {}); }

  /// What the kernel wrote. The first word is the type's size.
  [[nodiscard]] std::vector<cl_uint> run(session& device, const program_text& program, const std::string& type) const {
    const auto source = program.source + fmt::format(probe_source, type, statements_);
    compute::kernel kernel(device.program(source, program.options + " -w"), "clgauge_probe");
    std::vector<cl_uint> words(words_);
    const auto launch = [&](std::size_t room_bytes) {
      std::vector<std::byte> zeros(room_bytes);
      const compute::buffer out(device.context(), words.size() * sizeof(cl_uint), CL_MEM_COPY_HOST_PTR, words.data());
      const compute::buffer room(device.context(), room_bytes, CL_MEM_COPY_HOST_PTR, zeros.data());
      kernel.set_args(out, room, static_cast<cl_uint>(room_bytes));
      device.queue().enqueue_1d_range_kernel(kernel, 0, 1, 1);
      device.queue().enqueue_read_buffer(out, 0, out.size(), words.data());
    };
    launch(1);
    if (words[0] == 0 || words[0] > max_type_bytes) throw input_error("it is empty, or over the limit of 16 MiB");
    if (!leaves_.empty()) launch(2UZ * words[0]);
    return words;
  }

  [[nodiscard]] record read(const std::vector<cl_uint>& words) const {
    record layout{words[0]};
    for (const auto& each : leaves_) {
      const auto found = std::span(words).subspan(each.word, 4);
      // The preprocessor left it out.
      if (found[1] == 0) continue;
      const bool floating = found[3] == 0xBF || found[3] == 0xBC;
      auto type = integer_type(found[2], found[3] == 0xFF);
      if (floating) type = found[2] == 2 ? scalar_type::f16 : (found[2] == 4 ? scalar_type::f32 : scalar_type::f64);
      std::vector<std::size_t> offsets{found[0]};
      const auto repeat = [&](std::size_t count, std::size_t stride) {
        for (const auto start : std::exchange(offsets, {})) {
          for (std::size_t at = 0; at < count; ++at) offsets.push_back(start + at * stride);
        }
      };
      for (const auto array : each.arrays) repeat(words[array], words[array + 1]);
      repeat(each.three_lanes && found[1] == 4 ? 3 : found[1], found[2]);
      layout.fields.push_back(
          {each.name.empty() && !each.arrays.empty() ? "items" : each.name, type, std::move(offsets)});
    }
    if (layout.fields.empty()) throw input_error("it has no field");
    return layout;
  }

 private:
  struct leaf {
    std::string name;
    std::size_t word;
    std::vector<std::size_t> arrays;  ///< the words of those that it is in, from the outermost
    bool three_lanes;
  };

  void add(const declared_type& type, std::string name, std::string access, std::vector<std::size_t> arrays) {
    if (!type.directive.empty()) {
      statements_ += type.directive + "\n";
      return;
    }
    if (!type.name.empty()) {
      name += (name.empty() ? "" : ".") + type.name;
      access += "." + type.name;
    }
    for (std::size_t rank = 0; rank < type.rank; ++rank, words_ += 2, access += "[0]")
      statements_ += fmt::format("CLGAUGE_ARRAY({}, {})\n", arrays.emplace_back(words_), access);
    for (const auto& field : type.fields) add(field, name, access, arrays);
    if (!type.fields.empty()) return;
    statements_ += fmt::format("CLGAUGE_SCALARS({}, {})\n", words_, access);
    leaves_.push_back({name, std::exchange(words_, words_ + 4), arrays, type.three_lanes});
  }

  std::string statements_;
  std::vector<leaf> leaves_;
  std::size_t words_ = 1;
};

std::string key_of(const program_text& program, const std::string& type) {
  return fmt::format("{} {} {}", fingerprint(program.source), type, program.options);
}

}  // namespace

bool program_text::knows(const std::string& type) const {
  return parse_type(type) || (type != "void" && !type.empty() && !source.starts_with(start_of_binary));
}

program_text program_of(const kernel_file& file, const device_facts& device, std::size_t n) {
  return {file.source, macro_options(plain_variant(file, device, n)) + file.options};
}

std::shared_ptr<const record> layout_of(workbench& bench, const program_text& program, const std::string& type,
                                        const std::string& origin) {
  const auto find = [&] {
    if (!program.knows(type)) throw input_error("nothing tells its layout; give its bytes, as in \"hex:2a000000\"");
    bench.device.program(program.source, program.options);
    std::string log;
    for (const auto& meaning : declarations_of(program.source, type)) {
      try {
        const probe fields(meaning);
        return std::make_shared<record>(fields.read(fields.run(bench.device, program, type)));
      } catch (const build_error& error) {
        log = error.what();
      }
    }
    throw input_error("it is no type, or its fields cannot be assigned to; " + log);
  };
  try {
    return bench.cache.get<record>("layout " + key_of(program, type), 0, find);
  } catch (const input_error& error) {
    throw input_error(fmt::format("{}: the type {} cannot be passed: {}", origin, type, error.what()));
  }
}

std::size_t size_on_device(workbench& bench, const program_text& program, const std::string& type) {
  if (const auto known = parse_type(type)) return record::of(*known).size;
  if (!program.knows(type)) return 1;
  return *bench.cache.get<std::size_t>("sizeof " + key_of(program, type), 0, [&] {
    return std::make_shared<std::size_t>(probe().run(bench.device, program, type)[0]);
  });
}

}  // namespace clgauge
