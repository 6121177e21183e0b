// Stands in for libnvidia-ml.so.1: a card that draws WATTS, counts its energy ten times a second, and is throttled for
// the reasons in THROTTLE_REASONS.
#include <chrono>
#include <cstdlib>
#include <string_view>

namespace {

unsigned long long setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::strtoull(value, nullptr, 0) : 0;
}

template <typename T>
int give(T* into, unsigned long long value) {
  *into = static_cast<T>(value);
  return 0;
}

}  // namespace

extern "C" {

int nvmlInit_v2() { return 0; }
int nvmlDeviceGetHandleByPciBusId_v2(const char* address, void** /*card*/) {
  return std::string_view(address) == "0000:03:00.0" ? 0 : 6;
}
int nvmlDeviceGetClockInfo(void* /*card*/, int kind, unsigned* mhz) { return give(mhz, kind == 2 ? 3201 : 1980); }
int nvmlDeviceGetMaxClockInfo(void* card, int kind, unsigned* mhz) { return nvmlDeviceGetClockInfo(card, kind, mhz); }
int nvmlDeviceGetMemoryBusWidth(void* /*card*/, unsigned* bits) { return give(bits, 6016); }
int nvmlDeviceGetTemperature(void* /*card*/, int /*place*/, unsigned* degrees) { return give(degrees, 41); }
int nvmlDeviceGetEnforcedPowerLimit(void* /*card*/, unsigned* milliwatts) { return give(milliwatts, 700'000); }
int nvmlDeviceGetComputeRunningProcesses_v3(void* /*card*/, unsigned* count, void* /*list*/) {
  return give(count, 2) + 7;
}
int nvmlDeviceGetGraphicsRunningProcesses_v3(void* /*card*/, unsigned* count, void* /*list*/) { return give(count, 0); }
int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*card*/, unsigned long long* bits) {
  return give(bits, setting("THROTTLE_REASONS"));
}

int nvmlDeviceGetTotalEnergyConsumption(void* /*card*/, unsigned long long* millijoules) {
  const auto steps = std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(100);
  return setting("WATTS") == 0 ? 3 : give(millijoules, static_cast<unsigned long long>(steps) * 100 * setting("WATTS"));
}
}
