#include "support/team.hpp"

#include <system_error>
#include <utility>

#include "support/system.hpp"

namespace isorips {
namespace {

// Waking a sleeping thread costs about as much as this wait, and loops follow each other closely.
constexpr std::chrono::microseconds kSpin{200};

template <class Ready>
void spin_until(Ready ready) {
  const auto end = std::chrono::steady_clock::now() + kSpin;
  while (!ready() && std::chrono::steady_clock::now() < end) std::this_thread::yield();
}

// glibc allocates a thread's record of exceptions on first use, and ends the process if it cannot.
// Left alone, that first use would be the report that memory has run out.
void prepare_to_throw() { [[maybe_unused]] volatile int in_flight = std::uncaught_exceptions(); }

}  // namespace

Team::Team(Monitor& monitor, int size) : monitor_(monitor), size_(std::max(size, 1)) {
  prepare_to_throw();
}

Team::~Team() {
  if (threads_.empty()) return;
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    ++round_;
  }
  wake_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

// Keeps the exception in flight, unless an earlier one caused it.
void Team::fail() {
  const std::lock_guard lock(mutex_);
  if (!failure_) failure_ = std::current_exception();
  monitor_.cancel();
}

void Team::serve(int member) {
  prepare_to_throw();
  ++prepared_;
  for (uint64_t seen = 0;;) {
    spin_until([&] { return round_ != seen; });
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [&] { return round_ != seen; });
    if (closing_) return;
    seen = round_;
    const auto* task = task_;
    if (!task) continue;
    ++busy_;
    lock.unlock();
    try {
      (*task)(member);
    } catch (...) {
      fail();
    }
    lock.lock();
    if (--busy_ == 0) idle_.notify_one();
  }
}

// If the system has no more threads to give, those already started share the work. Under a limit on
// address space they start one by one, so that each finds room to prepare.
void Team::start_threads(size_t count) {
  if (threads_.size() >= count) return;
  const bool limited = address_space_is_limited();
  try {
    while (threads_.size() < count && (!limited || has_room_for_thread())) {
      threads_.emplace_back(&Team::serve, this, static_cast<int>(threads_.size()) + 1);
      while (limited && prepared_ < threads_.size()) std::this_thread::yield();
    }
  } catch (const std::system_error&) {
  }
}

void Team::run(const std::function<void(int)>& task, size_t pieces) {
  if (size_ == 1) return task(0);
  start_threads(std::min<size_t>(size_, pieces) - 1);
  {
    const std::lock_guard lock(mutex_);
    task_ = &task;
    ++round_;
  }
  wake_.notify_all();
  try {
    task(0);
  } catch (...) {
    fail();
  }
  spin_until([&] { return busy_ == 0; });
  std::unique_lock lock(mutex_);
  task_ = nullptr;
  while (!idle_.wait_for(lock, std::chrono::milliseconds(10), [&] { return busy_ == 0; })) {
    lock.unlock();
    try {
      monitor_.poll();
    } catch (...) {
      fail();
    }
    lock.lock();
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

}  // namespace isorips
