#include "support/budget.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <optional>
#include <utility>

#if __has_include(<unistd.h>)
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace isorips {
namespace {

constexpr size_t kAlignment = 64;
constexpr size_t kAlwaysFits = size_t{32} << 20;  // spares small calls the look-up
constexpr size_t kHugePagesFrom = size_t{4} << 20;

// The rest of the first line of a file that starts with `label`.
std::optional<std::string> line_after(const std::string& path, const std::string& label) {
  std::optional<std::string> rest;
  if (std::FILE* file = std::fopen(path.c_str(), "r")) {
    for (char line[4096]; !rest && std::fgets(line, sizeof line, file);) {
      const std::string text(line, std::strcspn(line, "\n"));
      if (text.starts_with(label)) rest = text.substr(label.size());
    }
    std::fclose(file);
  }
  return rest;
}

std::optional<size_t> number_after(const std::string& path, const std::string& label = "") {
  size_t number = 0;
  const auto rest = line_after(path, label);
  if (!rest || std::sscanf(rest->c_str(), "%zu", &number) != 1) return std::nullopt;
  return number;
}

// What a control group has left. Its idle file cache counts as free.
size_t group_room(const std::string& folder, const char* limit_file, const char* usage_file,
                  const char* cache_label) {
  const auto limit = number_after(folder + limit_file);
  if (!limit) return std::numeric_limits<size_t>::max();
  const size_t usage = number_after(folder + usage_file).value_or(0);
  const size_t cache = number_after(folder + "/memory.stat", cache_label).value_or(0);
  return *limit - std::min(*limit, usage - std::min(usage, cache));
}

// Fewer page faults and TLB misses; only advice, so a refusal is ignored.
void prefer_huge_pages([[maybe_unused]] std::byte* block, [[maybe_unused]] size_t bytes) {
#if defined(MADV_HUGEPAGE)
  const size_t skew = reinterpret_cast<uintptr_t>(block) % sysconf(_SC_PAGESIZE);
  madvise(block - skew, bytes + skew, MADV_HUGEPAGE);
#endif
}

}  // namespace

size_t available_memory() {
  size_t room = std::numeric_limits<size_t>::max();
#if defined(_SC_PHYS_PAGES)
  room = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
#endif
  if (const auto kilobytes = number_after("/proc/meminfo", "MemAvailable:")) {
    room = *kilobytes * 1024;
  }
  if (const auto cap = number_after("/proc/self/limits", "Max address space")) {
    const size_t mapped = number_after("/proc/self/status", "VmSize:").value_or(0) * 1024;
    room = std::min(room, *cap - std::min(*cap, mapped));
  }
  room = std::min(room, group_room("/sys/fs/cgroup/memory", "/memory.limit_in_bytes",
                                   "/memory.usage_in_bytes", "total_inactive_file "));
  for (std::string group = line_after("/proc/self/cgroup", "0::").value_or("");;) {
    room = std::min(room, group_room("/sys/fs/cgroup" + group, "/memory.max", "/memory.current",
                                     "inactive_file "));
    if (group.find('/') == std::string::npos) return room;
    group.resize(group.rfind('/'));
  }
}

OverBudget::OverBudget(size_t wanted, size_t limit) {
  char text[320];
  std::snprintf(text, sizeof text,
                "this input needs at least %.1f MB, and the memory limit is %.1f MB. Set a lower "
                "threshold, subsample the points, lower maxdim, or raise memory_limit",
                wanted / 1e6, limit / 1e6);
  message_ = text;
}

void Budget::charge(size_t bytes) {
  const size_t used = used_.fetch_add(bytes, std::memory_order_relaxed) + bytes;
  size_t limit = limit_.load(std::memory_order_relaxed);
  if (limit == 0) {
    if (used <= kAlwaysFits) return;
    limit = std::max(available_memory() / 8 * 7, kAlwaysFits);
    limit_.store(limit, std::memory_order_relaxed);
  }
  if (used <= limit) return;
  refund(bytes);
  throw OverBudget(used, limit);
}

void Allocation::grow(size_t bytes, size_t kept) {
  budget_->charge(bytes - bytes_);
  const size_t skew = data_ - block_;
  auto* block = static_cast<std::byte*>(std::realloc(block_, bytes + kAlignment));
  if (!block) {
    budget_->refund(bytes - bytes_);
    throw OverBudget(bytes, bytes_);
  }
  if (bytes >= kHugePagesFrom) prefer_huge_pages(block, bytes + kAlignment);
  block_ = block;
  data_ = block + (-reinterpret_cast<uintptr_t>(block)) % kAlignment;
  bytes_ = bytes;
  if (data_ != block + skew) std::memmove(data_, block + skew, kept);
}

void Allocation::release() {
  if (block_) std::free(disown());
}

void* Allocation::disown() {
  budget_->refund(std::exchange(bytes_, 0));
  data_ = nullptr;
  return std::exchange(block_, nullptr);
}

void Allocation::swap(Allocation& other) noexcept {
  std::swap(budget_, other.budget_);
  std::swap(block_, other.block_);
  std::swap(data_, other.data_);
  std::swap(bytes_, other.bytes_);
}

}  // namespace isorips
