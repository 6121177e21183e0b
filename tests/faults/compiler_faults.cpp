// Faults of a driver's compiler, and a watch on what other processes compile during a launch.
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <utility>

#include "layer.hpp"

namespace faults {
namespace {

cl_api_clEnqueueNDRangeKernel enqueue_behind;

/// A file that is there while this process compiles.
std::filesystem::path own_mark() { return std::filesystem::path("building") / std::to_string(getpid()); }

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             void (*notify)(cl_program, void*), void* data) {
  const bool victim = source_of(program).contains("void " + victim_name());
  const bool fifth = options != nullptr && std::strstr(options, "-DV=5") != nullptr;
  if (fires("compiler_crashes", victim) || fires("compiler_crashes_on_5", fifth)) crash();
  if (fires("compiler_hangs", victim) || fires("compiler_hangs_on_5", fifth)) hang();
  if (fires("compiler_fails", victim)) options = "-DWIDTH=nonsense";
  if (is("watch_compilers") && victim) {
    std::filesystem::create_directory(own_mark().parent_path());
    std::ofstream(own_mark()).flush();
  }
  return next().clBuildProgram(program, count, devices, options, notify, data);
}

/// PoCL compiles until the end of a program's first launch, which is its check and no sample.
cl_int enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* global,
               const size_t* local, cl_uint count, const cl_event* after, cl_event* event) {
  const cl_int error = enqueue_behind(queue, kernel, dimensions, offset, global, local, count, after, event);
  if (!is("watch_compilers") || !is_victim(kernel)) return error;
  if (std::filesystem::exists(own_mark())) {
    next().clFinish(queue);
    std::filesystem::remove(own_mark());
    return error;
  }
  for (const auto& mark : std::filesystem::directory_iterator(own_mark().parent_path())) {
    std::string id, name, state;
    std::ifstream("/proc" / mark.path().filename() / "stat") >> id >> name >> state;
    fires("watch_compilers", state == "T");
    fires("compiler_ran_in_a_sample", state == "R" || state == "S");
  }
  return error;
}

/// One step further from 0 than the driver's own, which the specification allows.
cl_program create(cl_context context, cl_uint count, const char** texts, const size_t* lengths, cl_int* error) {
  if (!fires("biased_sine")) return next().clCreateProgramWithSource(context, count, texts, lengths, error);
  const auto source =
      std::string(
          "float biased(float x) { return as_float(as_int(sin(x)) + (x != 0)); }\n#undef sin\n#define sin biased\n") +
      texts[0];
  const char* text = source.c_str();
  return next().clCreateProgramWithSource(context, 1, &text, nullptr, error);
}

}  // namespace

void install_compiler_faults(cl_icd_dispatch& table) {
  table.clCreateProgramWithSource = create;
  table.clBuildProgram = build;
  enqueue_behind = std::exchange(table.clEnqueueNDRangeKernel, enqueue);
}

}  // namespace faults
