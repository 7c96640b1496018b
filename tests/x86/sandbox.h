// Runs one instruction from the same state on the host and on a Machine.
#pragma once

#include <optional>

#include "targets/x86/machine.h"

namespace pipescope::x86 {

inline constexpr size_t kDataSize = 512;

struct State {
  x86::Registers registers;
  std::array<uint8_t, kDataSize> data{};
  uint32_t mxcsr = 0x1f80;

  bool operator==(const State&) const = default;
};

struct Outcome {
  State state;
  bool has_branched = false;
  std::optional<Fault::Kind> fault;
  Executed first;  // from the Machine only
};

// Whether the host has one of CpuIdentity's extensions.
bool host_has(const std::string& extension);

// A page of code and a page of data, at the same addresses for both.
class Sandbox {
 public:
  explicit Sandbox(Mode mode = Mode::bits64);
  ~Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  Mode mode() const { return mode_; }
  Address instruction_address() const;
  Address branch_target() const;
  Address data_address() const;

  void install(const program::Bytes& instruction);
  Outcome simulate(const State& state);
  Outcome run_on_host(const State& state);

 private:
  Mode mode_;
  uint8_t* pages_;
  program::Image image_;
  std::unique_ptr<Machine> machine_;
  size_t length_ = 0;
};

}  // namespace pipescope::x86
