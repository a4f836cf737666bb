// What one call shares with its caller while it runs: cancellation and progress.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <thread>

namespace isorips {

// Unwinds the other threads once one of them has failed or been interrupted.
struct Cancelled {};

class Monitor {
 public:
  // Runs on the calling thread, with the work done and the total. It throws to end the call.
  using Hook = std::function<void(uint64_t, uint64_t)>;

  explicit Monitor(Hook hook = {}) : hook_(std::move(hook)) {}

  // Every loop that can run long calls this, from any thread, every few milliseconds.
  void poll() {
    if (cancelled_.load(std::memory_order_relaxed)) throw Cancelled{};
    if (!hook_ || std::this_thread::get_id() != caller_) return;
    if (Clock::now() - last_hook_ < kHookInterval) return;
    report();
    last_hook_ = Clock::now();
  }

  void report() const {
    const uint64_t done = done_.load(std::memory_order_relaxed);
    const uint64_t total = total_.load(std::memory_order_relaxed);
    hook_(done, estimating_ ? std::max(total, done + done / 4 + 1) : total);
  }
  void cancel() { cancelled_.store(true, std::memory_order_relaxed); }
  void set_total(uint64_t total) { total_.store(total, std::memory_order_relaxed); }
  void advance(uint64_t done) { done_.fetch_add(done, std::memory_order_relaxed); }

  // For work whose total is not known. The calling thread renews its estimate of the steps that are
  // left, and ends with 0; a fifth of the total is held back for what it cannot foresee. Meanwhile,
  // and only then, any thread's add_steps() counts.
  void expect_more(uint64_t steps) {
    estimating_ = steps > 0;
    set_total(done_.load(std::memory_order_relaxed) + steps);
  }
  void add_steps(uint64_t steps) {
    if (estimating_) advance(steps);
  }

 private:
  using Clock = std::chrono::steady_clock;
  // Trades the delay of Ctrl-C against waits for the interpreter's lock.
  static constexpr std::chrono::milliseconds kHookInterval{40};

  Hook hook_;
  std::thread::id caller_ = std::this_thread::get_id();
  Clock::time_point last_hook_ = Clock::now();
  bool estimating_ = false;
  std::atomic<bool> cancelled_{false};
  alignas(64) std::atomic<uint64_t> done_{0};
  std::atomic<uint64_t> total_{0};
};

// Calls visit(i) for i in [0, count), in order, for short steps.
template <class Visit>
void for_each_polled(size_t count, Monitor& monitor, Visit&& visit) {
  constexpr size_t kPiece = 1 << 15;
  for (size_t begin = 0; begin < count; begin += kPiece) {
    if (begin) monitor.poll();
    for (size_t i = begin, end = std::min(begin + kPiece, count); i < end; ++i) visit(i);
  }
}

// Polls a monitor from a tight loop, once for a fixed amount of work. One for each thread.
class Pacer {
 public:
  explicit Pacer(Monitor& monitor) : monitor_(&monitor) {}

  // `cost` is a rough count of machine operations since the last call.
  void spend(uint64_t cost) {
    spent_ += cost;
    if (spent_ < kPollCost) return;
    spent_ = 0;
    monitor_->poll();
  }

 private:
  static constexpr uint64_t kPollCost = 1 << 17;
  Monitor* monitor_;
  uint64_t spent_ = 0;
};

}  // namespace isorips
