// Further workers that only compile, ahead of the one that tries the variants of a search.
#pragma once

#include <deque>
#include <list>

#include "clgauge/tune/compile_ahead.hpp"
#include "workers/remote_worker.hpp"

namespace clgauge::cli {

class compiler_pool {
 public:
  /// Starts a worker, without waiting for it to get ready.
  using starter = std::function<std::unique_ptr<remote_worker>()>;

  /// Does what the worker of `row` asks. Throws process_lost if the awaited variant keeps its compiler silent for
  /// `timeout`. One that kills its compiler is left to the worker, whose own end then tells how.
  seconds serve(const std::string& row, const compile_request& request, const starter& start, seconds timeout);
  /// Drops the queue, and the compilers that are at work.
  void cancel();
  /// Kills all without waiting. Their teardown is over once the result is gone.
  std::vector<std::unique_ptr<remote_worker>> dismiss();

 private:
  struct compiler {
    std::unique_ptr<remote_worker> worker;
    std::optional<variant> job;
  };

  void collect();
  void hand_out(const std::string& row, std::size_t most, const starter& start);
  void set_paused(bool paused);
  seconds await(const std::string& row, const compile_request& request, const starter& start, seconds timeout);

  std::list<compiler> compilers_;
  std::deque<variant> queue_;
  std::map<std::string, seconds> compiled_;  ///< by variant, until it is awaited
  bool paused_ = false;
  bool cannot_start_ = false;  ///< as on a card that allows only one context
};

}  // namespace clgauge::cli
