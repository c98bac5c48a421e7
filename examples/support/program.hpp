// What every program does around its own work: flags, errors and the choice of a device.
#pragma once

#include <charconv>
#include <cmath>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "examples/support/text.hpp"

namespace support {

/// Runs `work`, and returns the exit status. An exception becomes one line on the standard error.
int run_program(std::string_view name, const std::function<int()>& work);

/// From now on only errors are shown, as suits all but one of several processes.
void keep_quiet();

/// Writes "name: warning: text" on the standard error.
void warn(std::string_view text);

/// The finite numbers in `text`, between any of the `separators`, or nothing if it holds anything else.
template <class Number>
std::optional<std::vector<Number>> parse_numbers(std::string_view text, std::string_view separators) {
  std::vector<Number> numbers;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    std::string_view word = text.substr(start, end - start);
    while (word.starts_with(' ') || word.starts_with('+')) word.remove_prefix(1);
    while (word.ends_with(' ')) word.remove_suffix(1);
    Number number{};
    const auto [stop, failure] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (failure != std::errc{} || stop != word.data() + word.size() || !std::isfinite(number)) return std::nullopt;
    numbers.push_back(number);
    start = end + 1;
  }
  return numbers;
}

/// Calls `work(item)` for each item in [0, count), on several threads. It throws what any of them does.
void in_parallel(aperture::index_t count, const std::function<void(aperture::index_t)>& work);

std::string lower_case(std::string text);

/// With its dot, in lower case.
std::string extension_of(const std::filesystem::path& path);

/// Throws at once if an output cannot be written, is named twice, or is one of the inputs.
void check_outputs(const std::vector<std::filesystem::path>& outputs, const std::vector<std::filesystem::path>& inputs);

/// What the system can still give, within the limit of this process's container.
double free_host_bytes();

/// The most that this process has held.
double peak_host_bytes();

/// Throws, blaming `cause`, if the machine has less memory free. Linux would grant it, and then kill the program.
void require_host_memory(double bytes, std::string_view cause);

}  // namespace support
