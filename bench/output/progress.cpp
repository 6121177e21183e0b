#include "output/progress.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include "clgauge/base/text.hpp"

namespace clgauge::cli {
namespace {

constexpr std::size_t bar_width = 24;
/// Drawing wakes the terminal, which takes a core from the samples.
constexpr seconds shortest_frame{0.1};

}  // namespace

progress_bar::progress_bar(std::string title)
    : title_(std::move(title)), visible_(isatty(STDERR_FILENO) != 0 && !spdlog::should_log(spdlog::level::debug)) {}

progress_bar::~progress_bar() {
  if (visible_) std::fputs("\r\033[K", stderr);
}

void progress_bar::show(double share, const std::string& name) {
  const auto percent = static_cast<std::size_t>(std::min(share, 1.0) * 100);
  if (!visible_ || since(drawn_) < shortest_frame) return;
  drawn_ = host_clock::now();
  // Line wrap is off while it is drawn, so that a narrow terminal cuts it short.
  const auto line =
      fmt::format("\r\033[K\033[?7l[{:<{}}] {:3}% {}  {}\033[?7h\r", std::string(percent * bar_width / 100, '#'),
                  bar_width, percent, printable(name), printable(title_));
  std::fputs(line.c_str(), stderr);
}

}  // namespace clgauge::cli
