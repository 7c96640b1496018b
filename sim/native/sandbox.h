#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <memory>
#include <span>

#include "native/core_choice.h"
#include "native/harness.h"

namespace pipescope::native {

struct Mailbox;

// A child process that holds an image at its own addresses and runs the harness's routines. It can make no
// system call and get no more memory. Whatever stops it becomes an InputError that names the place.
class Sandbox {
 public:
  using Place = std::function<std::string(Address)>;
  using Seconds = std::chrono::duration<double>;

  static constexpr Seconds kTimeLimit{5};

  Sandbox(program::Image image, Place place, Seconds time_limit = kTimeLimit,
          CoreChoice core = choose_core());
  ~Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  // Runs the jobs back to back, within the time limit, and returns the ticks that each took.
  std::vector<uint64_t> run(std::span<const Job> jobs);
  uint64_t run(Job job) { return run({&job, 1}).front(); }

  // Whether ticks are core cycles. Known after the first run.
  bool counts_cycles() const;

  // The child's writable memory.
  std::span<uint8_t> memory(Address address, size_t size);

 private:
  struct Unmap {
    size_t size;
    void operator()(void* mapping) const;
  };

  std::span<uint8_t> share(size_t size);
  bool wait_for_reply(Seconds patience) const;
  std::string last_words() const;

  program::Image image_;
  Place place_;
  Seconds time_limit_;
  std::vector<std::unique_ptr<void, Unmap>> mappings_;
  std::vector<std::span<uint8_t>> segments_;
  Mailbox* mailbox_ = nullptr;
  int socket_ = -1;
  pid_t child_ = -1;
};

}  // namespace pipescope::native
