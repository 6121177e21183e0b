#include "clgauge/capture/recording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "clgauge/base/text.hpp"
#include "clgauge/capture/launch_form.hpp"

namespace clgauge {
namespace {

/// A launch that changes nothing, or that cannot be read just now, may be followed by a better one.
constexpr int most_tries = 6;

bool changes_memory(const captured_launch& launch) {
  return std::ranges::any_of(launch.memories, [](const captured_memory& each) { return each.before != each.after; });
}

}  // namespace

recording::recording(const profile& times, const std::filesystem::path& folder, row_filter filter,
                     std::size_t data_limit)
    : times_(times), folder_(folder), filter_(std::move(filter)), data_(folder, data_limit) {}

bool recording::admit(const command_class& launched, std::size_t queue) {
  const auto& kernel = times_.kernels.at(launched.kernel);
  if (!filter_.passes(kernel.name) || launched.global[0] == 0) return false;
  if (subjects_.size() == most_captures || ++shapes_[launched.kernel] > most_shapes) {
    cut_short_.insert(kernel.name);
    return false;
  }
  subjects_[launched] = {subjects_.size(), times_.queues.at(queue)};
  return true;
}

void recording::begin(subject& own, pid_t process, const command_class& launched, const message& said) {
  const auto& kernel = times_.kernels[launched.kernel];
  if (programs_.find(kernel.program) == nullptr)
    throw std::runtime_error("its program is made from neither source nor a binary");
  auto described = said;
  for (auto& each : described.at("arguments")) {
    if (each.contains("value")) each["value"] = to_hex(each["value"].get<std::string>());
  }
  auto launch = json(described).get<captured_launch>();
  launch.entry = kernel.name;
  launch.global = extents_of(launched.global);
  launch.local = extents_of(launched.local);
  if (launch.memories.empty()) throw std::runtime_error("it gets no buffer or image");
  for (const auto& each : launch.memories) data_.require_below_limit(each.bytes);
  untyped_form(launch);
  own.begun[process] = {std::move(launch)};
}

void recording::store(snapshot& into, std::string captured_memory::* when, const std::vector<std::string>& contents) {
  for (std::size_t at = 0; at < contents.size(); ++at)
    into.launch.memories.at(at).*when = *into.files.emplace_back(data_.add(contents[at]));
}

bool recording::step(subject& own, pid_t process, const command_class& launched, const message& said,
                     const std::vector<std::string>& payloads) {
  const auto& op = said.at("op");
  if (op == "failed") throw std::runtime_error(said.at("reason").get<std::string>());
  if (op == "arguments") begin(own, process, launched, said);
  if (op == "before") store(own.begun.at(process), &captured_memory::before, payloads);
  if (op != "after") return true;
  store(own.begun.at(process), &captured_memory::after, payloads);
  auto ended = std::move(own.begun.extract(process).mapped());
  const bool telling = changes_memory(ended.launch);
  if (telling || !own.taken) own.taken = std::move(ended);
  own.settled = telling || ++own.tries >= most_tries;
  return false;
}

message recording::answer(pid_t process, const message& said, const std::vector<std::string>& payloads) {
  if (!said.contains("kernel")) return programs_.answer(said, payloads);
  const command_class launched{command_kind::launch, said.at("kernel"), said.at("global"), said.at("local")};
  if (!subjects_.contains(launched) && !admit(launched, said.at("queue"))) return {{"go_on", false}, {"settled", true}};
  auto& own = subjects_.at(launched);
  bool go_on = false;
  try {
    go_on = !own.settled && step(own, process, launched, said, payloads);
  } catch (const std::runtime_error& error) {
    own.failure = error.what();
    own.settled = ++own.tries >= most_tries;
  }
  if (!go_on) own.begun.erase(process);
  return {{"go_on", go_on}, {"settled", own.settled}};
}

std::vector<capture> recording::finish() {
  data_.keep();
  // No name depends on the source, nor on how threads or processes took turns, unless all else is equal.
  std::map<std::tuple<std::string, std::string, std::array<std::uint32_t, 3>, std::size_t>, capture> sorted;
  for (auto& [launched, own] : subjects_) {
    const auto& kernel = times_.kernels[launched.kernel];
    capture made{fmt::format("{}-{}", file_stem(kernel.name), fmt::join(extents_of(launched.global), "x")), own.device,
                 launched};
    if (own.taken) {
      made.launch = own.taken->launch;
    } else {
      made.failure =
          own.failure.empty() || !own.begun.empty() ? "the application ended during this launch" : own.failure;
      if (!own.begun.empty() && !own.begun.begin()->second.files.empty())
        made.launch = own.begun.begin()->second.launch;
    }
    const auto* program = programs_.find(kernel.program);
    const auto options = program != nullptr && !program->units.empty() ? program->units.back().options : "";
    sorted[{made.name, options, launched.local, own.order}] = made;
  }
  std::vector<capture> captures;
  std::set<std::string> taken;
  for (auto& [key, each] : sorted) {
    each.name = take_name(each.name, taken);
    if (each.launch)
      each.launch->program = programs_.write(times_.kernels[each.shape.kernel].program, each.launch->entry, folder_);
    captures.push_back(std::move(each));
  }
  return captures;
}

}  // namespace clgauge
