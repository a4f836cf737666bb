#include "support/budget.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "support/system.hpp"

#if __has_include(<unistd.h>)
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace isorips {
namespace {

constexpr size_t kAlignment = 64;
constexpr size_t kAlwaysFits = size_t{32} << 20;  // spares small calls the look-up
constexpr size_t kHugePagesFrom = size_t{4} << 20;

// Fewer page faults and TLB misses; only advice, so a refusal is ignored.
void prefer_huge_pages([[maybe_unused]] std::byte* block, [[maybe_unused]] size_t bytes) {
#if defined(MADV_HUGEPAGE)
  const size_t skew = reinterpret_cast<uintptr_t>(block) % sysconf(_SC_PAGESIZE);
  madvise(block - skew, bytes + skew, MADV_HUGEPAGE);
#endif
}

}  // namespace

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
    limit = std::max(available_memory(ceiling_) / 8 * 7, kAlwaysFits);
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
