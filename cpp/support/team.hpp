// The threads of one call. They start at the first parallel loop and end with the call, so
// nothing survives into a forked child and concurrent calls share nothing.
#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "support/monitor.hpp"

namespace isorips {

class Team {
 public:
  Team(Monitor& monitor, int size);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  int size() const { return size_; }
  Monitor& monitor() const { return monitor_; }

  // Calls body(begin, end, member) on pieces of [0, count), `grain` long, with member < size().
  // A single piece runs on the caller alone. The monitor is polled between pieces, and the first
  // exception ends the loop and is rethrown here. Loops of one team do not nest.
  template <class Body>
  void for_ranges(size_t count, size_t grain, Body&& body) {
    grain = std::max<size_t>(grain, 1);
    if (count <= grain) {
      if (count > 0) body(size_t{0}, count, 0);
      return;
    }
    std::atomic<size_t> next{0};
    const auto share = [&](int member) {
      for (size_t begin; (begin = next.fetch_add(grain, std::memory_order_relaxed)) < count;) {
        monitor_.poll();
        body(begin, std::min(begin + grain, count), member);
      }
    };
    run(std::cref(share), (count + grain - 1) / grain);
  }

 private:
  void run(const std::function<void(int)>& task, size_t pieces);
  void start_threads(size_t count);
  void serve(int member);
  void fail();

  Monitor& monitor_;
  int size_;
  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable wake_, idle_;
  const std::function<void(int)>* task_ = nullptr;  // null once a loop takes no more members
  std::atomic<uint64_t> round_{0};
  std::atomic<int> busy_{0};
  std::atomic<size_t> prepared_{0};  // threads that can now throw safely
  bool closing_ = false;
  std::exception_ptr failure_;
};

}  // namespace isorips
