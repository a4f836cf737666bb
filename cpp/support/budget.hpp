// The memory that one call may take. Going over it throws before the system has to kill anything.
#pragma once

#include <atomic>
#include <cstddef>
#include <new>
#include <string>

namespace isorips {

class OverBudget : public std::bad_alloc {
 public:
  OverBudget(size_t wanted, size_t limit);
  const char* what() const noexcept override { return message_.c_str(); }

 private:
  std::string message_;
};

class Budget {
 public:
  // A limit of 0 is most of what is available, looked up only if the call grows large. `ceiling`
  // is then a cap on the whole process, as for available_memory.
  explicit Budget(size_t limit = 0, size_t ceiling = 0) : limit_(limit), ceiling_(ceiling) {}

  void charge(size_t bytes);
  void refund(size_t bytes) { used_.fetch_sub(bytes, std::memory_order_relaxed); }

 private:
  std::atomic<size_t> used_{0}, limit_;
  size_t ceiling_;
};

// A cache-aligned block of bytes, charged to a budget. Large blocks grow without being copied.
class Allocation {
 public:
  explicit Allocation(Budget& budget) : budget_(&budget) {}
  Allocation(Allocation&& other) noexcept : budget_(other.budget_) { swap(other); }
  Allocation& operator=(Allocation&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Allocation() { release(); }

  std::byte* data() const { return data_; }
  size_t bytes() const { return bytes_; }
  Budget& budget() const { return *budget_; }

  // Grows to `bytes`, keeping the first `kept`.
  void grow(size_t bytes, size_t kept);
  void release();
  // Gives the block away; the new owner passes the result to std::free.
  void* disown();

 private:
  void swap(Allocation& other) noexcept;

  Budget* budget_;
  std::byte *block_ = nullptr, *data_ = nullptr;
  size_t bytes_ = 0;
};

}  // namespace isorips
