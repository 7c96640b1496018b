#include "native/sandbox.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "native/child.h"
#include "native/host.h"
#include "support/error.h"
#include "targets/x86/decoding/decoder.h"
#include "targets/x86/target.h"

namespace pipescope::native {
namespace {

constexpr unsigned kCpuSeconds = 900;  // in all; a backstop to the time limit of each run

std::string cannot(const std::string& step, int error_number) {
  return fmt::format("the native run cannot {}: {}", step, std::strerror(error_number));
}

// "pshufb (SSSE3)"
std::string instruction_at(const program::Image& image, Address address) {
  const ZydisDecoder decoder = x86::zydis_decoder(x86::mode_of(*image.target));
  for (const program::Segment& segment : image.segments) {
    const uint64_t offset = address - segment.address;
    ZydisDecodedInstruction decoded;
    if (offset < segment.bytes.size() &&
        ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, nullptr, &segment.bytes[offset],
                                                   segment.bytes.size() - offset, &decoded))) {
      return fmt::format("{} ({})", ZydisMnemonicGetString(decoded.mnemonic),
                         ZydisISASetGetString(decoded.meta.isa_set));
    }
  }
  return "this instruction";
}

}  // namespace

void Sandbox::Unmap::operator()(void* mapping) const {
  munmap(mapping, size);
}

Sandbox::Sandbox(program::Image image, Place place, Seconds time_limit, CoreChoice core)
    : image_(std::move(image)), place_(std::move(place)), time_limit_(time_limit) {
  mailbox_ = reinterpret_cast<Mailbox*>(share(sizeof(Mailbox)).data());
  for (const program::Segment& segment : image_.segments) {
    std::span<uint8_t>& shared = segments_.emplace_back();
    if (!segment.writable || segment.size == 0) continue;
    shared = share(segment.address % 4096 + segment.size).last(segment.size);
    std::ranges::copy(segment.bytes, shared.begin());
  }

  const sock_fprog filter = system_call_filter();
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
    throw InputError(cannot("make a socket", errno));
  }
  child_ = fork();
  if (child_ == 0) run_child({image_, segments_, *mailbox_, sockets[1], filter, kCpuSeconds, core});
  const int error_number = errno;
  socket_ = sockets[0];
  close(sockets[1]);
  if (child_ < 0) {
    close(socket_);
    throw InputError(cannot("start a process", error_number));
  }
}

Sandbox::~Sandbox() {
  kill(child_, SIGKILL);
  waitpid(child_, nullptr, 0);
  close(socket_);
}

std::span<uint8_t> Sandbox::share(size_t size) {
  void* mapping = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw InputError(cannot("get memory", errno));
  mappings_.emplace_back(mapping, Unmap{size});
  return {static_cast<uint8_t*>(mapping), size};
}

std::vector<uint64_t> Sandbox::run(std::span<const Job> jobs) {
  if (jobs.size() > Mailbox::kMostJobs) throw std::length_error("too many jobs for one run");
  mailbox_->job_count = jobs.size();
  std::ranges::copy(jobs, mailbox_->jobs.begin());
  char token = 0;
  send(socket_, &token, 1, MSG_NOSIGNAL);
  if (!wait_for_reply(time_limit_)) {
    kill(child_, SIGALRM);  // so that it says where it is
    wait_for_reply(Seconds(1));
    throw InputError(last_words());
  }
  if (recv(socket_, &token, 1, 0) != 1) throw InputError(last_words());
  return {mailbox_->ticks.begin(), mailbox_->ticks.begin() + jobs.size()};
}

bool Sandbox::wait_for_reply(Seconds patience) const {
  pollfd waiting{.fd = socket_, .events = POLLIN};
  int ready = 0;
  do {
    ready = poll(&waiting, 1, static_cast<int>(patience.count() * 1000));
  } while (ready < 0 && errno == EINTR);
  return ready > 0;
}

std::string Sandbox::last_words() const {
  if (mailbox_->failed_step[0] != '\0') {
    mailbox_->failed_step.back() = '\0';
    return cannot(mailbox_->failed_step.data(), mailbox_->error_number);
  }
  if (mailbox_->lost_counter)
    return "the native run lost its cycle counter; stop any profiler that is running, and try again";
  // After a trap, rip has moved on.
  const int signal = mailbox_->signal;
  const Address at = mailbox_->instruction - (signal == SIGSYS || signal == SIGTRAP ? 1 : 0);
  const bool is_in_kernel =
      !Harness::contains(at) && std::ranges::any_of(image_.segments, [&](const auto& segment) {
        return segment.executable && at - segment.address < segment.size;
      });
  const std::string place = is_in_kernel ? place_(at) : "outside the kernel's code";
  switch (signal) {
    case SIGILL:
      return fmt::format("{}: this host ({}) cannot execute {}", place, host().brand,
                         instruction_at(image_, at));
    case SIGSEGV:
    case SIGBUS:
      if (mailbox_->data == 0)
        return place + ": the native run crashed on a null, misaligned or forbidden access";
      return fmt::format("{}: the native run crashed on an access to {:#x}", place, mailbox_->data);
    case SIGFPE:
      return place + ": the native run divided by zero, or its quotient overflowed";
    case SIGTRAP:
      return place + ": the native run met a breakpoint";
    case SIGSYS:
      return place + ": a kernel may make no system call";
    case SIGALRM:
    case SIGXCPU:
      return fmt::format("{}: the native run was still here after {:g} s; does this loop end?", place,
                         time_limit_.count());
    default:
      return "the native run's process was killed";
  }
}

bool Sandbox::counts_cycles() const {
  return mailbox_->counts_cycles;
}

std::span<uint8_t> Sandbox::memory(Address address, size_t size) {
  for (size_t i = 0; i < segments_.size(); ++i) {
    const uint64_t offset = address - image_.segments[i].address;
    if (offset <= segments_[i].size() && size <= segments_[i].size() - offset)
      return segments_[i].subspan(offset, size);
  }
  throw std::out_of_range("the sandbox shares only writable memory");
}

}  // namespace pipescope::native
