// Right and deliberately wrong kernels, through the whole library, on real PoCL.
#include <fmt/format.h>

#include <random>

#include "clgauge/device/discovery.hpp"
#include "clgauge/measure/device_probe.hpp"
#include "clgauge/workload/catalog.hpp"
#include "clgauge/workload/kernel_sequence.hpp"
#include "support.hpp"
#include "workers/row_runner.hpp"

namespace clgauge {
namespace {

seconds plain_loop(const timed_steps& steps, std::size_t iterations) {
  for (; iterations > 0; --iterations) {
    steps.prepare();
    steps.run();
    steps.confirm();
  }
  return {};
}

compute::device pocl() {
  // Other drivers would be loaded for nothing, and some of them leak.
  setenv("OCL_ICD_VENDORS", "pocl.icd", 0);
  for (const auto& platform : discover_platforms()) {
    if (platform.name == "Portable Computing Language") return find_device(platform.devices.at(0).platform_index, 0);
  }
  throw std::runtime_error("the tests need PoCL");
}

class Kernels : public testing::Test {
 protected:
  row_outcome run(const row& subject) { return gauge.run(subject, {}); }

  /// The last row of a kernel `k` with this signature and body, and these further lines in its file.
  row_outcome run(const std::string& signature, const std::string& body, const std::string& lines,
                  const std::string& more_source = "") {
    directory.write("k.cl", fmt::format("kernel void k({}) {{\n  const int i = get_global_id(0);\n  {}\n}}\n{}",
                                        signature, body, more_source));
    const auto path = directory.write("k.toml", "source = 'k.cl'\nentry = 'k'\nglobal = 'n'\n" + lines);
    return run(build_catalog({.sizes = {1000}, .kernel_files = {path}}).back());
  }

  row_outcome run_add(const std::string& body, const std::string& lines = "") {
    return run("global float* a, global float* b, global float* c", body, lines + R"toml(
      arg = [{ name = 'a', type = 'float[n]', fill = 'random(-1, 1)' }, { name = 'b', type = 'float[n]', fill = 'random(-1, 1)' },
             { name = 'c', type = 'float[n]', expect = 'a + b' }])toml");
  }

  static std::string verdict(const row_outcome& outcome) {
    EXPECT_NE(outcome.measured.has_value(), outcome.unmeasured.has_value());
    return outcome.unmeasured ? name_of(outcome.unmeasured->outcome) + ": " + outcome.unmeasured->reason : "measured";
  }

  temporary_directory directory;
  session device{pocl()};
  workbench bench{device};
  timing_loop loop = plain_loop;
  row_runner gauge{bench, probe_device(bench, loop), loop, [](const std::string&) {}};
};

TEST_F(Kernels, ARightOneIsTimedByItsEvents) {
  const auto row = run_add("c[i] = a[i] + b[i];").measured.value();
  EXPECT_TRUE(row.event_timed) << row.timer_reason;
  EXPECT_LT(row.real_time(), row.host_time);
  EXPECT_EQ(row.check.elements, 1000);
  EXPECT_EQ(row.bytes, 12'000);
}

TEST_F(Kernels, WrongOnesAreCaught) {
  for (const auto& [body, symptom] : std::vector<std::pair<std::string, std::string>>{
           {"c[i] = a[i] - b[i];", "1000 of 1000 elements of c are wrong"},
           {"c[i] = a[i] + a[i];", "c[0] is "},
           {"c[i] = (a[i] + b[i]) * 1.000001f;", "elements of c are wrong"},
           {"if (i < 999) c[i] = a[i] + b[i];", "c[999] is "},
           {"c[i] = i == 17 ? NAN : a[i] + b[i];", "1 of 1000 elements of c are wrong, from index 17"},
           {"c[i] = i == 17 ? INFINITY : a[i] + b[i];", "c[17] is inf"},
           {"c[i] += a[i] + b[i];", "never written?"},
           {"c[i] = a[i] + b[i] + 0 * a[i + 1];", "from index 999"},
           {"c[i] = a[i] + b[i]; if (i == 0) c[1000] = 0;", "the guard zone after c"},
           {"c[i] = a[i] + b[i]; if (i == 0) b[1003] = 0;", "the guard zone after b"},
           {"c[i] = a[i] += b[i];", "the input a was changed"},
           {"if (isnan(c[i])) c[i] = a[i] + b[i];", "a timed run left c["}}) {
    const auto outcome = run_add(body);
    bench.cache.clear();
    EXPECT_THAT(verdict(outcome), AllOf(testing::StartsWith("wrong: "), HasSubstr(symptom))) << body;
  }
}

TEST_F(Kernels, TheTunerPassesOverAFasterVariantThatIsWrong) {
  const auto row = run_add("if (CHEAT == 2) a[i] = 0; if (CHEAT != 1) c[i] = a[i] + b[i];", "tune.CHEAT = [1, 2, 0]\n")
                       .measured.value();
  EXPECT_EQ(row.chosen.macros.at("CHEAT"), macro_value(0));
  EXPECT_EQ(row.tuning.value().rejected.size(), 2);
  EXPECT_THAT(verdict(run_add("c[i] = CHEAT;", "tune.CHEAT = [1, 2]\n")), testing::StartsWith("wrong"));
}

TEST_F(Kernels, AFailedBuildShowsTheLogAgainstTheUsersLine) {
  EXPECT_THAT(verdict(run_add("c = a + b;")),
              AllOf(testing::StartsWith("failed"), HasSubstr("k.cl:3:"), HasSubstr("invalid operands")));
}

TEST_F(Kernels, ArgumentsAreHeldToTheSignature) {
  const std::string output = "{ name = 'c', type = 'float[n]', expect = 1 }";
  const auto with = [&](const std::string& parameter, const std::string& argument) {
    const auto outcome =
        run("global float* c, " + parameter, "c[i] = 1;", fmt::format("arg = [{}{}]", output, argument));
    EXPECT_TRUE(outcome.bad_input);
    return verdict(outcome);
  };
  EXPECT_THAT(with("uint m", ""), HasSubstr("takes 2 arguments (c, m), but the file gives it 1"));
  EXPECT_THAT(with("uint m", ", { name = 'm', type = 'float', value = 1 }"),
              HasSubstr("k.toml:4: type: 'm' is a float here, but argument 2 of k, 'm', is a uint"));
  EXPECT_THAT(with("global int* x", ", { name = 'x', type = 'float[n]', fill = 1 }"),
              HasSubstr("global pointer to int"));
  EXPECT_THAT(with("constant float* x", ", { name = 'x', type = 'float[n]', fill = 1 }"),
              HasSubstr("write: space = \"constant\""));
}

TEST_F(Kernels, EveryScalarAndVectorTypeWorks) {
  for (const std::string type :
       {"char", "uchar16", "short3", "ushort", "int2", "uint", "long", "ulong4", "float3", "float8", "double"}) {
    const auto lines = fmt::format(
        "arg = [{{ name = 's', type = '{0}', value = 3 }}, {{ name = 'x', type = '{0}[n]', fill = 'random(0, 100)' }}, "
        "{{ name = 'y', type = '{0}[n]', expect = 'x * {1}' }}]",
        type, std::isdigit(type.back()) != 0 ? "s_s1" : "s");
    const auto signature = fmt::format("{0} s, global const {0}* x, global {0}* y", type);
    EXPECT_EQ(verdict(run(signature, "y[i] = x[i] * s;", lines)), "measured") << type;
    EXPECT_THAT(verdict(run(signature, "if (i != 500) y[i] = x[i] * s;", lines)), testing::StartsWith("wrong")) << type;
  }
  EXPECT_EQ(verdict(run("global const half* x, global half* y", "vstore_half(vload_half(i, x) / 3, i, y);",
                        "arg = [{ name = 'x', type = 'half[n]', fill = 'random(-9, 9)' }, { name = 'y', type = "
                        "'half[n]', expect = 'x / 3' }]")),
            "measured");
}

TEST_F(Kernels, AConstantBufferMayFillTheDevicesLimit) {
  const auto floats = device.device().get_info<cl_ulong>(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE) / sizeof(float);
  const auto with = [&](std::size_t count) {
    return verdict(run("constant float* x, global float* y", "y[i] = x[i];",
                       fmt::format("arg = [{{ name = 'x', type = 'float[{}]', space = 'constant', fill = 'i' }}, {{ "
                                   "name = 'y', type = 'float[n]', expect = 'x' }}]",
                                   count)));
  };
  EXPECT_EQ(with(floats), "measured");
  EXPECT_THAT(with(floats + 1), AllOf(testing::StartsWith("unsupported"), HasSubstr("constant memory")));
}

TEST_F(Kernels, InPlaceKernelsGetFreshInputsAndEachOutputIsChecked) {
  const std::string lines =
      "arg = [{ name = 'x', type = 'float[n]', fill = 'i', expect = '2 * x' }, { name = 'y', type = 'int[n]', expect = "
      "'i % 7' }]";
  EXPECT_EQ(run("global float* x, global int* y", "x[i] *= 2; y[i] = i % 7;", lines).measured.value().check.elements,
            2000);
  EXPECT_THAT(verdict(run("global float* x, global int* y", "x[i] *= 2; y[i] = i % 8;", lines)),
              HasSubstr("y[7] is 7, expected 0"));
}

TEST_F(Kernels, AReferenceKernelDecidesWithItsOwnArguments) {
  const std::string reference =
      "kernel void simple(global ulong* y, global const ulong* x) { y[get_global_id(0)] = x[get_global_id(0)] * "
      "0x9E3779B97F4A7C15; }";
  const std::string lines =
      "arg = [{ name = 'x', type = 'ulong[n]', fill = 'random(1, 1e9)' }, { name = 'y', type = 'ulong[n]', expect = { "
      "kernel = 'simple', args = ['y', 'x'] } }]";
  const std::string signature = "global const ulong* x, global ulong* y";
  EXPECT_EQ(verdict(run(signature, "y[i] = x[i] * 0x9E3779B97F4A7C15;", lines, reference)), "measured");
  EXPECT_THAT(verdict(run(signature, "y[i] = x[i] * 0x9E3779B97F4A7C15 ^ (i == 3);", lines, reference)),
              HasSubstr("1 of 1000 elements of y"));
}

TEST_F(Kernels, ADevicesChecksumStandsForTheBytesThatWereReadBack) {
  std::mt19937 random(3);
  std::vector<std::byte> bytes(300'007);
  std::ranges::generate(bytes, [&] { return static_cast<std::byte>(random()); });
  device_region memory(device, bytes.size());
  device.uses_checksums = true;
  const auto expect_digest = [&](std::size_t new_entries) {
    memory.assign(bytes);
    digest expected;
    expected.add(0, bytes);
    EXPECT_EQ(memory.contents_digest(), expected);
    EXPECT_EQ(device.digests.take_new().size(), new_entries);
  };
  expect_digest(1);
  expect_digest(0);
  for (const std::size_t at : {0, 15, 4099, 299'999, 300'006}) {
    bytes[at] ^= std::byte{1} << random() % 8;
    expect_digest(1);
  }
  std::swap_ranges(bytes.begin(), bytes.begin() + 16, bytes.begin() + 160);
  expect_digest(1);
}

TEST_F(Kernels, ARowIsVisitedAgainOnlyWhileItsBuffersAreThere) {
  const auto subject = build_catalog({.sizes = {1000}}).front();
  const row_request again{.name = subject.name(), .stage = row_request::step::revisit};
  EXPECT_FALSE(gauge.run(subject, again).measured);
  EXPECT_TRUE(gauge.run(subject, {.name = subject.name()}).measured);
  EXPECT_TRUE(gauge.run(subject, again).measured);
  bench.cache.clear();
  const auto declined = gauge.run(subject, again);
  EXPECT_FALSE(declined.measured || declined.unmeasured);
}

TEST_F(Kernels, AWorkloadInCppIsCheckedLikeAnyOther) {
  const auto doubling = [&](float factor) {
    return run({"kernel/twice/plain", 3, [=](workbench& on, const variant&) {
                  auto job = std::make_unique<kernel_sequence>(
                      on, "kernel void k(global float* x, float f) { x[get_global_id(0)] *= f; }");
                  job->launch("k", {3}, {}, job->in_place<float>("x", {1, 2, 3}, {2, 4, 6}), factor);
                  return job;
                }});
  };
  EXPECT_EQ(verdict(doubling(2)), "measured");
  EXPECT_THAT(verdict(doubling(2.001F)), HasSubstr("3 of 3 elements of x are wrong"));
}

TEST_F(Kernels, AWorkloadInCppIsHeldToTheSignatureAndMayPassItsOwnObjects) {
  const auto with = [&](auto value) {
    return verdict(run({"kernel/own/plain", 1, [=](workbench& on, const variant&) {
                          auto job = std::make_unique<kernel_sequence>(on, R"(
                            typedef struct { float a, b; } pair;
                            kernel void k(global float* y, pair p, global float* own) { *y = p.a + p.b + *own; })");
                          float four = 4;
                          const compute::buffer own(on.device.context(), sizeof four, CL_MEM_COPY_HOST_PTR, &four);
                          job->launch("k", {1}, {}, job->output<float>("the y", {7}), value, own);
                          return job;
                        }}));
  };
  EXPECT_EQ(with(std::array{1.0F, 2.0F}), "measured");
  EXPECT_THAT(with(3.0F), HasSubstr("has 4 bytes here, but argument 2 of k, 'p', is a pair of 8 bytes"));
}

}  // namespace
}  // namespace clgauge
