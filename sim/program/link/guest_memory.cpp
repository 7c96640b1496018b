#include "program/link/guest_memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "support/error.h"
#include "support/random.h"

namespace pipescope::program {
namespace {

constexpr uint64_t kStackBytes = 1 << 20;
constexpr uint64_t kMaxThreadDataBytes = 16 << 20;
constexpr size_t kMaxUndefinedData = 1000;
constexpr uint64_t kUndefinedDataBytes = 64 << 10;
// Each undefined symbol starts 37 lines further into the cache than the last, so 2 KB tables lie side by
// side.
constexpr uint64_t kUndefinedDataStride = 4 * kCacheWayBytes + 37 * kLineBytes;

void widen(Segment& segment, Address begin, Address end) {
  segment.bytes.insert(segment.bytes.begin(), segment.address - begin, 0);
  segment.address = begin;
  segment.size = end - begin;
}

std::string_view bytes_of(const uint64_t& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace

Address GuestMemory::reserve(uint64_t size, uint64_t alignment) {
  const Address address = align_up(next_, alignment);
  next_ = address + size;
  if (next_ > kObjectsEnd) {
    throw InputError(fmt::format("{}: its code and data take more than the limit of {} MiB", name_,
                                 (kObjectsEnd - kObjectsStart) >> 20));
  }
  return address;
}

void GuestMemory::map(Segment segment) {
  if (segment.size == 0) return;
  const Address begin = segment.address / kPageBytes * kPageBytes;
  const Address end = align_up(segment.address + segment.size, kPageBytes);
  for (Segment& old : image_.segments) {
    if (begin >= old.address + old.size || end <= old.address) continue;
    widen(old, std::min(begin, old.address), std::max(end, old.address + old.size));
    old.writable |= segment.writable;
    old.executable |= segment.executable;
    return;
  }
  widen(segment, begin, end);
  image_.segments.push_back(std::move(segment));
}

Segment& GuestMemory::segment_holding(Address address, size_t size) {
  for (Segment& segment : image_.segments) {
    const uint64_t offset = address - segment.address;
    if (offset >= segment.size || size > segment.size - offset) continue;
    if (segment.bytes.size() < offset + size) segment.bytes.resize(offset + size);
    return segment;
  }
  throw InputError(name_ + ": the ELF file is damaged (it refers to memory outside its segments)");
}

void GuestMemory::write(Address address, std::string_view bytes) {
  if (bytes.empty()) return;
  Segment& segment = segment_holding(address, bytes.size());
  std::memcpy(&segment.bytes[address - segment.address], bytes.data(), bytes.size());
}

void GuestMemory::write_number(Address address, uint64_t value, size_t size) {
  write(address, bytes_of(value).substr(0, size));
}

std::string GuestMemory::read(Address address, size_t size) {
  if (size == 0) return "";
  const Segment& segment = segment_holding(address, size);
  return {reinterpret_cast<const char*>(&segment.bytes[address - segment.address]), size};
}

std::span<uint8_t> GuestMemory::bytes_at(Address address, size_t size) {
  Segment& segment = segment_holding(address, size);
  return std::span(segment.bytes).subspan(address - segment.address, size);
}

Address GuestMemory::append(Segment empty, std::string_view bytes) {
  auto segment = std::ranges::find(image_.segments, empty.address, &Segment::address);
  if (segment == image_.segments.end()) segment = image_.segments.insert(segment, std::move(empty));
  const Address address = segment->address + segment->bytes.size();
  segment->bytes.insert(segment->bytes.end(), bytes.begin(), bytes.end());
  segment->size = align_up(segment->bytes.size(), kPageBytes);
  return address;
}

Address GuestMemory::add_pointers(std::initializer_list<uint64_t> values) {
  std::string bytes;
  for (const uint64_t& value : values) bytes += bytes_of(value);
  return append({.name = ".got", .address = kPointersStart, .writable = true}, bytes);
}

Address GuestMemory::add_stub(std::string_view code) {
  std::string padded(code);
  padded.resize(align_up(code.size(), 16), '\xcc');
  return append({.name = ".plt", .address = kStubsStart, .executable = true}, padded);
}

Address GuestMemory::add_thread_data(uint64_t size, uint64_t alignment) {
  thread_data_bytes_ = align_up(thread_data_bytes_ + size, alignment);
  if (thread_data_bytes_ > kMaxThreadDataBytes) {
    throw InputError(fmt::format("{}: its thread-local data exceed the limit of {} MiB", name_,
                                 kMaxThreadDataBytes >> 20));
  }
  const Address address = kThreadBlock - thread_data_bytes_;
  map({.name = "thread block", .address = address, .size = thread_data_bytes_ + 1, .writable = true});
  return address;
}

Address GuestMemory::undefined_data(const std::string& name) {
  const size_t index = undefined_data_.size();
  const auto [entry, is_new] =
      undefined_data_.try_emplace(name, kUndefinedDataStart + index * kUndefinedDataStride);
  const Address address = entry->second;
  if (!is_new) return address;
  if (index == kMaxUndefinedData) {
    throw InputError(
        fmt::format("{}: more than the limit of {} undefined symbols", name_, kMaxUndefinedData));
  }
  const Address begin = address / kPageBytes * kPageBytes - kPageBytes;
  const uint64_t size = kUndefinedDataBytes + 2 * kPageBytes;
  map({.name = name, .address = begin, .size = size, .bytes = random_bytes(size, address), .writable = true});
  image_.symbols.push_back(
      {.name = name, .address = address, .size = kUndefinedDataBytes, .is_undefined = true});
  return address;
}

Address GuestMemory::undefined_function(const std::string& name) {
  constexpr uint64_t kSize = 16;
  const auto [entry, is_new] =
      undefined_functions_.try_emplace(name, kUndefinedFunctionsStart + undefined_functions_.size() * kSize);
  if (is_new) image_.symbols.push_back({name, entry->second, kSize, true, true});
  return entry->second;
}

void GuestMemory::add_stack_and_thread_block() {
  map({.name = "stack",
       .address = kStackTop - kStackBytes,
       .size = kStackBytes + kPageBytes,
       .writable = true});
  image_.stack_top = kStackTop;

  // As glibc has it: two pointers to itself, and the stack protector's canary.
  map({.name = "thread block", .address = kThreadBlock, .size = kPageBytes, .writable = true});
  write_number(kThreadBlock, kThreadBlock);
  write_number(kThreadBlock + 0x10, kThreadBlock);
  write_number(kThreadBlock + 0x28, Random(kThreadBlock).next() << 8);
  image_.thread_block = kThreadBlock;
}

}  // namespace pipescope::program
