#include "clgauge/workload/pipeline.hpp"

#include <fmt/format.h>

#include <array>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/spec/chunks.hpp"
#include "clgauge/verify/spot_check.hpp"
#include "clgauge/workload/mapped_pipeline.hpp"
#include "clgauge/workload/preparation.hpp"
#include "clgauge/workload/references.hpp"
#include "clgauge/workload/resident_kernel.hpp"
#include "clgauge/workload/workload.hpp"

namespace clgauge {
namespace {

struct strategy {
  std::string_view name;
  bool pinned = false;   ///< the host's arrays live in pinned memory
  bool chunked = false;  ///< uploads, kernels and downloads overlap, on three queues
  /// If not 0, the buffers are created within each unit, and inputs get there by this flag.
  cl_mem_flags input_flags = 0;
  cl_mem_flags output_flags = 0;
  std::optional<mapped_memory> mapped;
};

constexpr auto strategies =
    std::to_array<strategy>({{"write_read"},
                             {"copy_host_ptr", false, false, CL_MEM_COPY_HOST_PTR},
                             {"use_host_ptr", false, false, CL_MEM_USE_HOST_PTR, CL_MEM_ALLOC_HOST_PTR},
                             {"pinned", true},
                             {"overlapped", true, true},
                             {.name = "mapped", .mapped = mapped_memory::buffers},
                             {.name = "svm", .mapped = mapped_memory::shared}});

class pipeline final : public workload {
 public:
  pipeline(workbench& bench, std::shared_ptr<const kernel_file> described, const strategy& route, launch_plan plan)
      : bench_(bench), file_(std::move(described)), route_(route), instance_(bench, *file_, std::move(plan), 1) {
    const auto& file = *file_;
    for (std::size_t at = 0; at < file.arguments.size(); ++at) {
      if (instance_.plan.arguments[at].used || !file.arguments[at].expect.empty())
        arrays_.push_back({at, file.arguments[at], instance_.inputs[at].get(), host_array(at)});
    }
    std::vector<std::size_t> offsets(arrays_.size());
    for (const auto& part :
         route.chunked ? plan_chunks(file, bench.facts, instance_.plan) : std::vector{instance_.plan}) {
      auto& made = chunks_.emplace_back(chunk{bound_launches(bench, file, part), {}});
      for (std::size_t at = 0; at < arrays_.size(); ++at) {
        const auto bytes = part.arguments[arrays_[at].argument].bytes;
        made.pieces.push_back({&arrays_[at], {arrays_[at].host->data() + offsets[at], bytes}, nullptr});
        if (!transient())
          attach(made, made.pieces.back(),
                 scratch_memory(bench, (chunks_.size() - 1) * arrays_.size() + at, bytes,
                                made.launches.image_of(arrays_[at].argument)));
        offsets[at] += bytes;
      }
    }
    // Buffers that come and go are not in the cache, but need its room.
    if (transient())
      room_ = bench.cache.get<int>(fmt::format("room {}", total_bytes()), total_bytes(),
                                   [] { return std::make_shared<int>(); });
  }

  [[nodiscard]] work declare() const override { return pipeline_work(instance_); }

  void reset() override {
    for (const auto& each : arrays_) {
      if (each.declared.is_written()) each.host->poison();
    }
    if (!transient()) for_each_piece([](piece& each) { each.device->poison(); });
  }

  void arm() override {
    for (const auto& each : arrays_) {
      if (each.input != nullptr && each.declared.is_written()) each.host->write(0, each.input->memory.bytes());
    }
    for_each_piece([&](piece& each) {
      if (!transient() && each.whole->declared.is_plain_scratch()) each.device->poison();
    });
    for (auto& each : spot_checks_) each.spoil();
  }

  void enqueue(trace& commands) override {
    auto& device = bench_.device;
    auto& running = device.queue(route_.chunked ? 1 : 0);
    auto& returning = device.queue(route_.chunked ? 2 : 0);
    for (auto& part : chunks_) {
      const auto uploaded = transient() ? create(part, commands) : upload(part, commands);
      const compute::wait_list computed(part.launches.enqueue(running, commands, "kernel", uploaded));
      if (route_.chunked) running.flush();
      for (const auto& each : part.pieces) {
        if (!each.whole->returns()) continue;
        const auto result = std::ranges::find(part.pieces, instance_.plan.arguments[each.whole->argument].result,
                                              [](const piece& one) { return one.whole->argument; });
        commands.add(result->device->download(returning, each.host.data(), !route_.pinned, computed), "download");
      }
      if (route_.chunked) returning.flush();
    }
    if (transient() && !checking_) commands.on_host("release", [&] { release(); });
  }

  void confirm() override {
    for (auto& each : spot_checks_) each.confirm();
  }

  check_report check() override {
    spot_checks_.clear();
    if (checking_ || !transient()) for_each_piece([&](piece& each) { check_on_device(each); });
    checking_ = false;
    if (transient()) release();
    check_report report;
    for (const auto& each : arrays_) {
      if (!each.returns()) continue;
      each.host->check_guard(each.declared.name);
      report += check_output(bench_, instance_, each.argument, *each.host);
      if (each.declared.any_order) continue;
      spot_checks_.emplace_back(each.declared.name, each.declared.element(), *each.host,
                                each.input != nullptr ? each.input->memory.bytes() : std::span<std::byte>());
    }
    return report;
  }

  [[nodiscard]] std::string show(std::size_t count) const override {
    std::vector<const region*> outputs(instance_.inputs.size());
    for (const auto& each : arrays_) outputs[each.argument] = each.returns() ? each.host.get() : nullptr;
    return instance_.show(count, outputs);
  }

 private:
  /// A buffer argument, and the host memory that it comes from or goes to.
  struct array {
    std::size_t argument;
    const clgauge::argument& declared;
    const host_input* input;
    std::shared_ptr<host_region> host;

    [[nodiscard]] bool returns() const { return !declared.expect.empty(); }
  };

  /// One chunk's stretch of an array.
  struct piece {
    const array* whole;
    std::span<std::byte> host;
    std::shared_ptr<device_memory> device;
  };

  struct chunk {
    bound_launches launches;
    std::vector<piece> pieces;
  };

  [[nodiscard]] bool transient() const { return route_.input_flags != 0; }

  [[nodiscard]] std::size_t total_bytes() const {
    std::size_t total = 0;
    for (const auto& each : arrays_) total += each.host->size();
    return total;
  }

  std::shared_ptr<host_region> host_array(std::size_t argument) {
    const auto& input = instance_.inputs[argument];
    if (!route_.pinned && !instance_.file.arguments[argument].is_written()) return {input, &input->memory};
    auto own = bench_.host_scratch(route_.pinned ? arrays_.size() : outputs_++,
                                   instance_.plan.arguments[argument].bytes, route_.pinned);
    if (input) {
      own->poison_guard();
      bench_.load_for_link(input->memory.bytes(), own->data());
    }
    return own;
  }

  template <typename Action>
  void for_each_piece(Action action) {
    for (auto& part : chunks_) std::ranges::for_each(part.pieces, action);
  }

  static void attach(chunk& part, piece& each, std::shared_ptr<device_memory> memory) {
    each.device = std::move(memory);
    part.launches.set_memory(each.whole->argument, *each.device);
  }

  compute::wait_list create(chunk& part, trace& commands) {
    commands.on_host("create", [&] {
      for (auto& each : part.pieces) {
        const bool given = each.whole->input != nullptr;
        const cl_mem_flags access = each.whole->declared.is_written() ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
        const auto flags = access | (given ? route_.input_flags : route_.output_flags);
        auto* host = given ? each.host.data() : nullptr;
        if (const auto* image = part.launches.image_of(each.whole->argument)) {
          attach(part, each, std::make_shared<image_region>(bench_.device, *image, flags, host));
        } else {
          attach(part, each, std::make_shared<device_region>(bench_.device, each.host.size(), flags, host));
        }
        if (checking_ && !given) each.device->poison();
        // With USE_HOST_PTR the buffer's guard zone is the host array's, and keeps the host's poison.
        if (checking_ && given && !shares_guard(each)) each.device->poison_guard();
      }
    });
    return {};
  }

  [[nodiscard]] bool shares_guard(const piece& each) const {
    return route_.input_flags == CL_MEM_USE_HOST_PTR && each.whole->input != nullptr &&
           each.whole->declared.is_written();
  }

  compute::wait_list upload(chunk& part, trace& commands) {
    auto& queue = bench_.device.queue();
    compute::wait_list uploaded;
    for (const auto& each : part.pieces) {
      if (each.whole->input == nullptr) continue;
      if (route_.pinned) {
        uploaded.insert(commands.add(each.device->upload(queue, each.host.data(), false), "upload"));
      } else {
        commands.on_host("upload", [&] { each.device->upload(queue, each.host.data(), true); });
      }
    }
    if (route_.chunked) queue.flush();
    return uploaded;
  }

  void release() {
    for_each_piece([](piece& each) { each.device.reset(); });
  }

  void check_on_device(piece& each) {
    const auto& declared = each.whole->declared;
    if (!shares_guard(each)) each.device->check_guard(declared.name);
    if (!declared.is_written() && route_.chunked)
      compare_bits({"a chunk of the input " + declared.name, declared.type, *each.device}, each.host);
    if (!declared.is_written() && !route_.chunked)
      check_unchanged(declared.name, declared.type, *each.device, *each.whole->input);
    // Lasting buffers would hide a dropped upload or kernel behind the last unit's data.
    const bool last_chunk = each.host.data() + each.host.size() == each.whole->host->data() + each.whole->host->size();
    if (!transient() && last_chunk && !declared.scratch && !declared.any_order &&
        declared.is_read() != declared.is_written())
      spot_checks_.emplace_back(declared.name, declared.element(), *each.device);
  }

  workbench& bench_;
  std::shared_ptr<const kernel_file> file_;
  strategy route_;
  kernel_instance instance_;
  std::size_t outputs_ = 0;
  std::vector<array> arrays_;
  std::vector<chunk> chunks_;
  std::shared_ptr<int> room_;
  std::vector<spot_check> spot_checks_;
  /// In the first unit, which is never timed, buffers that come and go are poisoned, and kept for the check.
  bool checking_ = true;
};

launch_plan plan_with_largest_local(workbench& bench, const kernel_file& file, std::size_t n, variant chosen) {
  const auto plain = plan_launch(file, bench.facts, n, chosen);
  const auto longest_side =
      bench.device.device().get_info<std::vector<std::size_t>>(CL_DEVICE_MAX_WORK_ITEM_SIZES).at(0);
  const auto& global = plain.launches.front().global;
  chosen.local.assign(global.size(), 1);
  chosen.local[0] = std::min(bound_launches(bench, file, plain).group_limit(), longest_side);
  while (std::ranges::any_of(plain.launches,
                             [&](const planned_launch& each) { return each.global[0] % chosen.local[0] != 0; }))
    --chosen.local[0];
  return plan_launch(file, bench.facts, n, chosen);
}

row pipeline_row(const std::string& name, const model_source& model, const strategy& route, std::size_t n,
                 bool largest_local) {
  const auto make = [=](workbench& bench, const variant& chosen) -> std::unique_ptr<workload> {
    const auto file = model(bench, chosen);
    auto plan =
        largest_local ? plan_with_largest_local(bench, *file, n, chosen) : plan_launch(*file, bench.facts, n, chosen);
    if (route.mapped) return make_mapped_pipeline(bench, file, std::move(plan), *route.mapped);
    return std::make_unique<pipeline>(bench, file, route, std::move(plan));
  };
  return {fmt::format("pipeline/{}/{}", name, route.name), n, make};
}

row pipeline_row(const std::shared_ptr<const kernel_file>& file, const strategy& route, std::size_t n,
                 bool largest_local) {
  auto made = pipeline_row(
      file->name, [=](workbench& bench, const variant&) { return prepared(bench, file, n); }, route, n, largest_local);
  made.kernel = file;
  return made;
}

}  // namespace

std::vector<row> pipeline_rows(const std::shared_ptr<const kernel_file>& file, std::size_t n) {
  std::vector<row> rows;
  for (const auto& route : strategies) {
    const bool is_recipe = file->pipeline && file->pipeline->size == n && file->pipeline->strategy == route.name;
    rows.push_back(is_recipe ? recipe_row(file) : pipeline_row(file, route, n, false));
  }
  return rows;
}

std::vector<row> pipeline_rows(const std::string& name, const model_source& model, std::size_t n) {
  std::vector<row> rows;
  rows.reserve(strategies.size());
  for (const auto& route : strategies) rows.push_back(pipeline_row(name, model, route, n, false));
  return rows;
}

row recipe_row(const std::shared_ptr<const kernel_file>& file) {
  const auto& wanted = file->pipeline.value();
  const auto amended = std::make_shared<const kernel_file>(recipe_file(*file));
  std::vector<std::string> known;
  for (const auto& route : strategies) {
    if (route.name == wanted.strategy) return pipeline_row(amended, route, wanted.size, wanted.largest_local);
    known.emplace_back(route.name);
  }
  throw input_error(fmt::format("{}: the recipe has the unknown strategy '{}'{}", file->origin, wanted.strategy,
                                suggestion(wanted.strategy, known)));
}

}  // namespace clgauge
