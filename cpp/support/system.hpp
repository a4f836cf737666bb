// What the processor, the operating system and the container allow this process.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace isorips {

// `root` is where /proc and /sys are found, so that tests can lay out their own.

// Bytes that this process can still take, by the accounts of the system, of its limit on address
// space, and of every control group above it. A `ceiling` other than 0 also caps its resident size.
size_t available_memory(size_t ceiling = 0, const std::string& root = "");

// The cores' worth of time that its control groups allow, rounded up, if any of them sets a quota.
std::optional<size_t> cpu_quota(const std::string& root = "");

// Whether a limit such as `ulimit -v` can make small allocations fail.
bool address_space_is_limited();

// Whether the address space can hold another thread's stack, with some to spare.
bool has_room_for_thread();

// Whether this processor can run the x86-64-v3 module.
bool cpu_has_x86_64_v3();

}  // namespace isorips
