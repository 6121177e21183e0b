// A prefix sum in two kernels, checked against the standard library's.
#include <algorithm>
#include <clgauge/main.hpp>
#include <clgauge/workload/kernel_sequence.hpp>
#include <numeric>
#include <random>

constexpr const char* source = R"(
kernel void add_blocks(global const uint* x, global uint* totals, uint n, uint block) {
  uint sum = 0;
  for (uint i = get_global_id(0) * block, end = min(n, i + block); i < end; ++i) sum += x[i];
  totals[get_global_id(0)] = sum;
}
kernel void scan_blocks(global const uint* x, global const uint* totals, global uint* y, uint n, uint block) {
  uint sum = 0;
  for (uint earlier = 0; earlier < get_global_id(0); ++earlier) sum += totals[earlier];
  for (uint i = get_global_id(0) * block, end = min(n, i + block); i < end; ++i) y[i] = sum += x[i];
})";

std::unique_ptr<clgauge::workload> prefix_sum(clgauge::workbench& bench, std::size_t n) {
  std::vector<cl_uint> x(n), y(n);
  std::ranges::generate(x, std::minstd_rand(1));
  std::inclusive_scan(x.begin(), x.end(), y.begin());

  auto job = std::make_unique<clgauge::kernel_sequence>(bench, source);
  const auto block = static_cast<cl_uint>(job->tuned("BLOCK"));
  const std::size_t blocks = (n + block - 1) / block;
  const auto in = job->input("x", x);
  const auto totals = job->scratch<cl_uint>("totals", blocks);
  job->launch("add_blocks", {blocks}, {}, in, totals, cl_uint(n), block);
  job->launch("scan_blocks", {blocks}, {}, in, totals, job->output("y", y), cl_uint(n), block);
  return job;
}

int main(int argc, char** argv) {
  return clgauge::main(argc, argv, {{"prefix_sum", prefix_sum, {10'000, 1 << 20}, {{"BLOCK", {1024, 256, 4096}}}}});
}
