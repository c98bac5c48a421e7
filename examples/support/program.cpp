#include "examples/support/program.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <csignal>
#include <fstream>
#include <future>
#include <iostream>
#include <limits>

#include "aperture/io/output_file.hpp"

namespace support {
namespace {

namespace fs = std::filesystem;

bool quiet = false;

std::string& program_name() {
  static std::string name;
  return name;
}

/// A link that leads nowhere yet would still be written through.
fs::path final_name(fs::path path) {
  std::error_code ignored;
  for (int links = 0; links < 40 && fs::is_symlink(path, ignored); ++links)
    path = path.parent_path() / fs::read_symlink(path, ignored);
  return fs::weakly_canonical(fs::absolute(path), ignored);
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored) || final_name(a) == final_name(b);
}

}  // namespace

int run_program(std::string_view name, const std::function<int()>& work) {
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // A limit on file size is then an error like any other.
  try {
    program_name() = name;
    return work();
  } catch (const std::bad_alloc&) {
    std::cerr << name << ": out of host memory\n";
  } catch (const std::exception& failure) {
    std::cerr << name << ": " << failure.what() << '\n';
  }
  return 1;
}

void keep_quiet() {
  quiet = true;
  std::cout.setstate(std::ios::badbit);
}

void warn(std::string_view text) {
  if (!quiet) std::cerr << program_name() << ": warning: " << text << '\n';
}

void in_parallel(aperture::index_t count, const std::function<void(aperture::index_t)>& work) {
  std::atomic<aperture::index_t> next = 0;
  const auto take_turns = [&] {
    for (aperture::index_t item = 0; (item = next++) < count;) work(item);
  };
  std::vector<std::future<void>> helpers;
  while (std::ssize(helpers) + 1 < std::min<aperture::index_t>(count, aperture::cpu{}.thread_count()))
    helpers.push_back(std::async(take_turns));
  take_turns();
  for (std::future<void>& helper : helpers) helper.get();
}

std::string lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::string extension_of(const fs::path& path) { return lower_case(path.extension().string()); }

void check_outputs(const std::vector<fs::path>& outputs, const std::vector<fs::path>& inputs) {
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    const aperture::io::output_file trial(*output);
    const auto is_this = [&](const fs::path& other) { return same_file(*output, other); };
    require(std::none_of(outputs.begin(), output, is_this), output->string(), ": would be written twice");
    require(std::ranges::none_of(inputs, is_this), output->string(), ": is an input, and would be overwritten");
  }
}

double free_host_bytes() {
  double bytes = std::numeric_limits<double>::infinity();
  std::ifstream memory("/proc/meminfo");
  for (std::string word; memory >> word;) {
    if (double kibibytes = 0; word == "MemAvailable:" && memory >> kibibytes) bytes = 1024 * kibibytes;
  }
  if (double limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit) bytes = std::min(bytes, limit);
  return bytes;
}

double peak_host_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (double kibibytes = 0; word == "VmHWM:" && status >> kibibytes) return 1024 * kibibytes;
  }
  rusage used{};
  ::getrusage(RUSAGE_SELF, &used);
  return 1024 * static_cast<double>(used.ru_maxrss);
}

void require_host_memory(double bytes, std::string_view cause) {
  const double free = free_host_bytes();
  require<aperture::memory_error>(bytes <= free, cause, " needs ", std::ceil(bytes / 1e8) / 10,
                                  " GB of memory, but only ", std::floor(free / 1e8) / 10, " GB are free");
}

}  // namespace support
