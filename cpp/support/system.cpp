#include "support/system.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace isorips {
namespace {

std::vector<std::string> lines_of(const std::string& path) {
  std::vector<std::string> lines;
  if (std::FILE* file = std::fopen(path.c_str(), "r")) {
    for (char line[4096]; std::fgets(line, sizeof line, file);) {
      lines.emplace_back(line, std::strcspn(line, "\n"));
    }
    std::fclose(file);
  }
  return lines;
}

// The first number that a line of the file holds in the place of `format`'s %lld. "max",
// "unlimited" and -1, which all mean no limit, give nothing.
std::optional<size_t> read_number(const std::string& path, const char* format = "%lld") {
  for (const std::string& line : lines_of(path)) {
    if (long long number; std::sscanf(line.c_str(), format, &number) == 1 && number >= 0) {
      return number;
    }
  }
  return std::nullopt;
}

size_t room_under(size_t limit, size_t used) { return limit - std::min(limit, used); }

// The folders of this process's control group and of each above it: in version 1 for one
// controller, or in version 2 for "". A container sees only some of them, its own being the top.
std::vector<std::string> group_folders(const std::string& root, const std::string& controller) {
  std::vector<std::string> folders;
  // Each line is "number:controller,controller:path".
  for (const std::string& line : lines_of(root + "/proc/self/cgroup")) {
    const size_t first = line.find(':') + 1, last = line.find(':', first);
    if (last == line.npos) continue;
    const std::string controllers = ',' + line.substr(first, last - first) + ',';
    if (controllers.find(',' + controller + ',') == line.npos) continue;
    for (std::string path = line.substr(last + 1);; path.resize(path.rfind('/'))) {
      folders.push_back(root + "/sys/fs/cgroup/" + controller + path + '/');
      if (path.find('/') == line.npos) break;
    }
  }
  return folders;
}

struct MemoryFiles {
  const char *controller, *limit, *usage, *idle_cache;
};
constexpr MemoryFiles kMemoryFiles[] = {
    {"memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file %lld"},
    {"", "memory.max", "memory.current", "inactive_file %lld"}};

}  // namespace

size_t available_memory(size_t ceiling, const std::string& root) {
  size_t room = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  if (const auto kilobytes = read_number(root + "/proc/meminfo", "MemAvailable: %lld")) {
    room = *kilobytes * 1024;
  }
  const auto cap = [&](size_t limit, const char* format) {
    const size_t used = read_number(root + "/proc/self/status", format).value_or(0) * 1024;
    room = std::min(room, room_under(limit, used));
  };
  if (const auto limit = read_number(root + "/proc/self/limits", "Max address space %lld")) {
    cap(*limit, "VmSize: %lld");
  }
  if (ceiling) cap(ceiling, "VmRSS: %lld");
  for (const MemoryFiles& files : kMemoryFiles) {
    for (const std::string& folder : group_folders(root, files.controller)) {
      const auto limit = read_number(folder + files.limit);
      if (!limit) continue;
      // A group's idle file cache counts as free.
      const size_t usage = read_number(folder + files.usage).value_or(0);
      const size_t cache = read_number(folder + "memory.stat", files.idle_cache).value_or(0);
      room = std::min(room, room_under(*limit, room_under(usage, cache)));
    }
  }
  return room;
}

std::optional<size_t> cpu_quota(const std::string& root) {
  std::optional<size_t> cores;
  const auto cap = [&](std::optional<size_t> quota, std::optional<size_t> period) {
    if (!quota || period.value_or(0) == 0) return;
    cores = std::min(cores.value_or(SIZE_MAX), (*quota + *period - 1) / *period);
  };
  for (const std::string& folder : group_folders(root, "cpu")) {
    cap(read_number(folder + "cpu.cfs_quota_us"), read_number(folder + "cpu.cfs_period_us"));
  }
  for (const std::string& folder : group_folders(root, "")) {
    cap(read_number(folder + "cpu.max"), read_number(folder + "cpu.max", "%*s %lld"));
  }
  return cores;
}

bool address_space_is_limited() {
  return std::ranges::any_of(std::initializer_list{RLIMIT_AS, RLIMIT_DATA}, [](auto resource) {
    rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  });
}

bool has_room_for_thread() {
  constexpr size_t kSpare = size_t{2} << 20;  // malloc may ask the system for 1 MB at a time
  size_t stack = 0;
  pthread_attr_t defaults;
  if (pthread_attr_init(&defaults) != 0) return false;
  pthread_attr_getstacksize(&defaults, &stack);
  pthread_attr_destroy(&defaults);
  void* probe =
      mmap(nullptr, stack + kSpare, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return probe != MAP_FAILED && munmap(probe, stack + kSpare) == 0;
}

// Every feature of the x86-64 psABI's levels 2 and 3. The compiler's own test of AVX2 also asks
// whether the system saves those registers; not every compiler can name the others.
bool cpu_has_x86_64_v3() {
#if defined(__x86_64__)
  const auto has = [](unsigned leaf, unsigned wanted) {
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(leaf, &eax, &ebx, &ecx, &edx) && (ecx & wanted) == wanted;
  };
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
         __builtin_cpu_supports("bmi2") &&
         has(1, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B |
                    bit_AVX | bit_FMA | bit_MOVBE | bit_F16C) &&
         has(0x80000001, bit_LAHF_LM | bit_LZCNT);
#else
  return false;
#endif
}

}  // namespace isorips
