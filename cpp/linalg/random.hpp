// Counter-based random numbers: the same on every platform and for any number of threads.
#pragma once

#include <cstdint>

namespace subspan {

// SplitMix64's output function.
inline std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// Random bits as a number in [0, 1).
inline double to_uniform(std::uint64_t bits) { return double(bits >> 11) * 0x1p-53; }

class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t stream) : counter_(scramble(scramble(seed) + stream)) {}
  double uniform() { return to_uniform(scramble(counter_++)); }

 private:
  std::uint64_t counter_;
};

}  // namespace subspan
