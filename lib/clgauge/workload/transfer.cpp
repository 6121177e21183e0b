#include "clgauge/workload/transfer.hpp"

#include <array>
#include <optional>

#include "clgauge/base/error.hpp"
#include "clgauge/verify/spot_check.hpp"
#include "clgauge/workload/kernel_instance.hpp"
#include "clgauge/workload/workload.hpp"

namespace clgauge {
namespace {

/// The floats are random in every bit, so that nothing on the way can compress them, and are compared as words.
constexpr value_type word{scalar_type::u32, 1};

/// Data that must arrive, whole, at a destination.
class transfer : public workload {
 public:
  [[nodiscard]] work declare() const override { return work_; }
  void reset() override { destination_->poison(); }
  void arm() override { spot_check_.spoil(); }
  void record() override { spot_check_.record(); }
  void confirm() override { spot_check_.confirm(); }

  check_report check() override {
    if (destination_->contents_digest() != data_->contents) {
      compare_bits({name, word, *destination_}, data_->memory.bytes());
      throw wrong_result("the data differs from one reading to the next, or the transfer changed its source");
    }
    destination_->check_guard(name);
    spot_check_ = spot_check(name, clgauge::record::of(word), *destination_);
    return {size() / sizeof(float), 0};
  }

 protected:
  static constexpr const char* name = "the destination";

  transfer(workbench& bench, std::size_t floats, std::uint64_t seed = 0) : bench_(bench) {
    const auto bytes = floats * sizeof(float);
    bench.reserve({{bytes, bytes}, 3 * bytes});
    data_ = input_from_fill(bench, {.type = word, .fill = {{"", expression("random(0, 4294967296)")}}},
                            {floats, floats * size_of(word.scalar)}, {}, seed);
    work_.traces_every_command = true;
    work_.bytes = static_cast<double>(bytes);
    if (bench.device.info().unified_memory) work_.footprint = 2 * bytes;
  }

  [[nodiscard]] std::size_t size() const { return data_->memory.size(); }

  void declare_memory(host_memory kind) {
    // A driver stages pageable memory on its way to a separate device, and that lies outside the event.
    if (kind == host_memory::pageable && !bench_.device.info().unified_memory) work_.timed_by = work::timing::host;
    if (kind == host_memory::mapped) work_.ahead = work::queueing::none;
    if (kind == host_memory::mapped && bench_.zero_copy) {
      work_.bytes = 0;
      work_.footprint = 0;
      work_.label = zero_copy_label;
    }
  }

  workbench& bench_;
  std::shared_ptr<host_input> data_;
  std::shared_ptr<region> destination_;
  spot_check spot_check_;
  work work_;
};

class upload final : public transfer {
 public:
  upload(workbench& bench, host_memory kind, std::size_t floats)
      : transfer(bench, floats),
        target_(kind == host_memory::shared ? bench.shared_scratch(0, size()) : bench.device_scratch(0, size())) {
    declare_memory(kind);
    work_.ahead = work::queueing::train;
    destination_ = target_;
    source_ = {data_, &data_->memory};
    if (kind != host_memory::pageable) {
      source_ = bench.host_scratch(0, size(), true);
      bench.load_for_link(data_->memory.bytes(), source_->data());
    }
  }

  void enqueue(trace& commands) override {
    commands.add(target_->upload(bench_.device.queue(), source_->data(), false));
  }

 private:
  std::shared_ptr<device_memory> target_;
  std::shared_ptr<host_region> source_;
};

class download final : public transfer {
 public:
  download(workbench& bench, host_memory kind, std::size_t floats, std::size_t lane = 0)
      : transfer(bench, floats, lane),
        source_(kind == host_memory::shared ? bench.shared_scratch(0, size()) : bench.on_device(*data_)),
        target_(bench.host_scratch(lane, size(), kind != host_memory::pageable)),
        lane_(lane) {
    if (kind == host_memory::shared) source_->write(0, data_->memory.bytes());
    declare_memory(kind);
    destination_ = target_;
  }

  void enqueue(trace& commands) override {
    commands.add(source_->download(bench_.device.queue(lane_), target_->data(), false, {}));
  }

 private:
  std::shared_ptr<device_memory> source_;
  std::shared_ptr<host_region> target_;
  std::size_t lane_;
};

/// The data moves, if it moves at all, when the buffer is unmapped. Filling the mapping is the host's own work.
class mapped_write final : public transfer {
 public:
  mapped_write(workbench& bench, std::size_t floats)
      : transfer(bench, floats), target_(bench.device_scratch(0, size())) {
    declare_memory(host_memory::mapped);
    destination_ = target_;
  }

  void arm() override {
    transfer::arm();
    open_.emplace(bench_.device.queue(), target_->buffer(), CL_MAP_WRITE_INVALIDATE_REGION, size());
    bench_.load_for_link(data_->memory.bytes(), open_->bytes().data());
  }

  void enqueue(trace& commands) override { commands.add(open_.value().unmap()); }

 private:
  std::shared_ptr<device_region> target_;
  std::optional<mapping> open_;
};

/// The data moves when the buffer is mapped. A driver may keep its copy from the last time, so the device writes
/// the buffer anew before each unit.
class mapped_read final : public transfer {
 public:
  mapped_read(workbench& bench, std::size_t floats)
      : transfer(bench, floats), source_(bench.on_device(*data_)), target_(bench.device_scratch(0, size())) {
    declare_memory(host_memory::mapped);
  }

  void reset() override {
    open_.reset();
    target_->poison();
  }

  void arm() override {
    open_.reset();
    auto& queue = bench_.device.queue();
    queue.enqueue_copy_buffer(source_->buffer(), target_->buffer(), 0, 0, size());
    // A last word that is new each time tells this mapping from the one before.
    ++ticket_;
    queue.enqueue_fill_buffer(target_->buffer(), &ticket_, sizeof ticket_, size() - sizeof ticket_, sizeof ticket_);
  }

  void enqueue(trace& commands) override {
    commands.add(open_.emplace(bench_.device.queue(), target_->buffer(), CL_MAP_READ, size()).mapped());
  }

  void confirm() override {
    compare(open_.value().bytes().last(sizeof ticket_), std::as_bytes(std::span(&ticket_, 1)));
  }

  check_report check() override {
    confirm();
    compare(open_.value().bytes().first(size() - sizeof ticket_), data_->memory.bytes());
    return {size() / sizeof(float), 0};
  }

 private:
  static void compare(std::span<std::byte> mapped, std::span<const std::byte> expected) {
    const host_region view(mapped.size(), {std::shared_ptr<void>(), mapped.data()});
    compare_bits({"the mapping", word, view}, expected);
  }

  std::shared_ptr<device_region> source_;
  std::shared_ptr<device_region> target_;
  std::optional<mapping> open_;
  cl_uint ticket_ = 0;
};

class device_copy final : public transfer {
 public:
  device_copy(workbench& bench, std::size_t floats)
      : transfer(bench, floats), source_(bench.on_device(*data_)), target_(bench.device_scratch(0, size())) {
    destination_ = target_;
    work_.ahead = work::queueing::train;
    work_.bytes *= 2;  // read and written, as a kernel that copies counts them
    work_.footprint = 2 * size();
  }

  void enqueue(trace& commands) override {
    commands.add(bench_.device.queue().enqueue_copy_buffer(source_->buffer(), target_->buffer(), 0, 0, size()));
  }

 private:
  std::shared_ptr<device_region> source_;
  std::shared_ptr<device_region> target_;
};

/// A write and a read of other data at once, on two queues.
class duplex final : public workload {
 public:
  duplex(workbench& bench, std::size_t floats) : device_(bench.device) {
    const auto bytes = floats * sizeof(float);
    bench.reserve({{bytes, bytes}, 4 * bytes});
    ways_[0] = std::make_unique<upload>(bench, host_memory::pinned, floats);
    ways_[1] = std::make_unique<download>(bench, host_memory::pinned, floats, 1);
  }

  [[nodiscard]] work declare() const override {
    auto both = ways_[0]->declare();
    both.bytes *= 2;
    both.footprint *= 2;
    both.ahead = work::queueing::unit;
    return both;
  }

  void reset() override {
    for (auto& way : ways_) way->reset();
  }

  void arm() override {
    for (auto& way : ways_) way->arm();
  }

  void enqueue(trace& commands) override {
    for (std::size_t lane = 0; lane < ways_.size(); ++lane) {
      ways_[lane]->enqueue(commands);
      device_.queue(lane).flush();
    }
  }

  void confirm() override {
    for (auto& way : ways_) way->confirm();
  }

  check_report check() override { return ways_[0]->check() += ways_[1]->check(); }

 private:
  session& device_;
  std::array<std::unique_ptr<workload>, 2> ways_;
};

std::unique_ptr<workload> make_write(workbench& bench, host_memory kind, std::size_t floats) {
  if (kind == host_memory::mapped) return std::make_unique<mapped_write>(bench, floats);
  return std::make_unique<upload>(bench, kind, floats);
}

}  // namespace

std::unique_ptr<workload> make_read(workbench& bench, host_memory kind, std::size_t floats) {
  if (kind == host_memory::mapped) return std::make_unique<mapped_read>(bench, floats);
  return std::make_unique<download>(bench, kind, floats);
}

std::vector<row> transfer_rows(std::size_t floats) {
  std::vector<row> rows;
  for (const auto& [direction, make] : {std::pair("write/", &make_write), std::pair("read/", &make_read)}) {
    for (const auto& [memory, kind] :
         {std::pair("pageable", host_memory::pageable), std::pair("pinned", host_memory::pinned),
          std::pair("mapped", host_memory::mapped), std::pair("svm", host_memory::shared)}) {
      rows.push_back(
          {std::string("transfer/") + direction + memory, floats,
           [make = make, kind = kind, floats](workbench& bench, const variant&) { return make(bench, kind, floats); }});
    }
  }
  rows.push_back({"transfer/copy/device", floats,
                  [=](workbench& bench, const variant&) { return std::make_unique<device_copy>(bench, floats); }});
  rows.push_back({"transfer/duplex/pinned", floats,
                  [=](workbench& bench, const variant&) { return std::make_unique<duplex>(bench, floats); }});
  return rows;
}

}  // namespace clgauge
