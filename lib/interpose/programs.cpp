#include "programs.hpp"

#include <climits>
#include <map>
#include <mutex>

#include "hooks.hpp"
#include "observer.hpp"

namespace clgauge::interpose {
namespace {

using api = cl_icd_dispatch;

std::mutex lock;
auto& numbers = *new std::map<cl_program, std::size_t>;

void describe(cl_program program, const message& said, const std::vector<std::string>& payloads = {}) {
  const auto number = request(said, payloads).at("number").get<std::size_t>();
  const std::scoped_lock held(lock);
  numbers[program] = number;
}

std::string source_of(cl_program program) { return text_info<&api::clGetProgramInfo>(program, CL_PROGRAM_SOURCE); }

/// The observer reads its headers while this waits, since they may be gone a moment later.
void describe_source(cl_program program, const char* options, std::span<const cl_program> headers = {},
                     const char** header_names = nullptr) {
  std::vector payloads{source_of(program)};
  if (payloads[0].empty()) return;
  for (auto* each : headers) payloads.push_back(source_of(each));
  std::array<char, PATH_MAX> folder{};
  describe(program,
           {{"op", "source"},
            {"options", options != nullptr ? options : ""},
            {"folder", getcwd(folder.data(), folder.size()) != nullptr ? folder.data() : "/"},
            {"headers", std::vector<std::string>(header_names, header_names + headers.size())}},
           payloads);
}

template <typename Step>
auto timed_build(Step step) {
  const auto began = host_time();
  const auto result = step();
  quietly([&, ended = host_time()] { request({{"op", "build"}, {"began", began}, {"ended", ended}}); });
  return result;
}

void add_binary_hooks(hook_table& table) {
  table.add<&api::clCreateProgramWithBinary>([](auto create, auto context, auto count, auto devices, auto sizes,
                                                auto binaries, auto... rest) {
    auto* program = create(context, count, devices, sizes, binaries, rest...);
    if (program == nullptr) return program;
    quietly([&] {
      describe(program, {{"op", "binary"}, {"device", text_info<&api::clGetDeviceInfo>(devices[0], CL_DEVICE_NAME)}},
               {{binaries[0], binaries[0] + sizes[0]}});
    });
    return program;
  });
  table.add<&api::clCreateProgramWithIL>([](auto create, auto... arguments) {
    auto* program = create(arguments...);
    const std::scoped_lock held(lock);
    numbers.erase(program);
    return program;
  });
  // An application that keeps a binary will come back with it, in this run or a later one.
  table.add<&api::clGetProgramInfo>([](auto query, auto program, auto name, auto room, auto value, auto size) {
    const cl_int error = query(program, name, room, value, size);
    if (error != CL_SUCCESS || name != CL_PROGRAM_BINARIES || value == nullptr) return error;
    quietly([&] {
      std::vector<std::size_t> sizes(room / sizeof(char*));
      query(program, CL_PROGRAM_BINARY_SIZES, sizes.size() * sizeof(std::size_t), sizes.data(), nullptr);
      std::vector<std::string> binaries;
      for (std::size_t at = 0; at < sizes.size(); ++at) {
        if (const char* bytes = static_cast<char**>(value)[at]; bytes != nullptr && sizes[at] > 0)
          binaries.emplace_back(bytes, sizes[at]);
      }
      request({{"op", "keep"}, {"program", program_number(program)}}, binaries);
    });
    return error;
  });
}

}  // namespace

std::size_t program_number(cl_program program) {
  const std::scoped_lock held(lock);
  return numbers.contains(program) ? numbers.at(program) : 0;
}

void add_program_hooks(hook_table& table) {
  table.add<&api::clBuildProgram>([](auto build, auto program, auto count, auto devices, auto options, auto... rest) {
    if (capturing()) quietly([&] { describe_source(program, options); });
    return timed_build([&] { return build(program, count, devices, options, rest...); });
  });
  table.add<&api::clCompileProgram>([](auto compile, auto program, auto count, auto devices, auto options,
                                       auto header_count, auto headers, auto names, auto... rest) {
    const cl_int error =
        timed_build([&] { return compile(program, count, devices, options, header_count, headers, names, rest...); });
    if (capturing() && error == CL_SUCCESS)
      quietly([&] { describe_source(program, options, {headers, header_count}, names); });
    return error;
  });
  table.add<&api::clLinkProgram>(
      [](auto link, auto context, auto count, auto devices, auto options, auto part_count, auto parts, auto... rest) {
        auto* program = timed_build([&] { return link(context, count, devices, options, part_count, parts, rest...); });
        if (!capturing() || program == nullptr) return program;
        quietly([&] {
          std::vector<std::size_t> known(part_count);
          std::transform(parts, parts + part_count, known.begin(), program_number);
          describe(program, {{"op", "link"}, {"parts", known}});
        });
        return program;
      });
  if (capturing()) add_binary_hooks(table);
}

}  // namespace clgauge::interpose
