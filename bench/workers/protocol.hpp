// What the supervisor and a worker say to each other: one JSON object to a line, over a socket.
//
// A request has an "op" and its arguments. The worker answers with any number of {"doing": text}, which show that it
// is alive and may have news of a "search", and then with {"reply": value} or {"error": text, "bad_input": flag}.
// A line with "doing" may also ask something of the "compilers"; the worker then waits for a line with a number.
// `ab` talks to workers of other builds, so a change that an older one would misread needs a new protocol_version.
#pragma once

#include "clgauge/base/digest.hpp"
#include "clgauge/measure/request.hpp"
#include "clgauge/measure/traits.hpp"
#include "clgauge/results/json_fields.hpp"
#include "clgauge/tune/compile_ahead.hpp"
#include "workers/scheduled_row.hpp"

namespace clgauge {

inline constexpr int protocol_version = 3;

CLGAUGE_JSON(platform_info, name, version, devices, problem)
CLGAUGE_JSON(device_traits, fault, clock_fault, transfer_clock_fault, tick, roundtrip, steps_per_second, zero_copy,
             runs_in_caller, simulated, cache_bytes, memory_rate)
CLGAUGE_JSON(row_request, name, stage, show, exhaustive, pinned, preferred, incumbent, challenger, rival, trials,
             tune_budget, tune_spent, warm_up, min_time, min_samples, more_checks, keep_samples, energy, tune_energy)
CLGAUGE_JSON(trial_event, variants, latest, ended)
CLGAUGE_JSON(compile_request, wanted, awaited, upcoming, compilers)
CLGAUGE_JSON(row_outcome, measured, unmeasured, bad_input, shown, longest_launch, visit_time)
CLGAUGE_JSON(scheduled_row, name, family, kernel, size, ceiling, default_size, tuned)
CLGAUGE_JSON(digest, low, high)

}  // namespace clgauge
