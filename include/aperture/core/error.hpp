// The exceptions that the library throws.
#pragma once

#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace aperture {

/// The base of everything that the library throws.
struct error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A bad argument. Thrown before anything is written; the message names the argument and its value.
struct argument_error : error {
  using error::error;
};

/// A file that cannot be read or written. The message names the file and the cause.
struct file_error : error {
  using error::error;
};

/// Too little host or device memory. Nothing leaks, and a smaller request may succeed.
struct memory_error : error {
  using error::error;
};

/// A failure reported by CUDA or cuFFT.
struct device_error : error {
  using error::error;
};

namespace detail {

/// Joins text and numbers, whatever the user's locale.
template <class... Parts>
std::string message(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(10);
  (text << ... << parts);
  return text.str();
}

template <class Error, class... Parts>
[[noreturn]] __attribute__((cold, noinline)) void fail(const Parts&... parts) {
  throw Error(message(parts...));
}

/// Text of any length becomes a pointer, so that many checks share one `fail`.
template <class Error = argument_error, class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) fail<Error, std::decay_t<const Parts>...>(parts...);
}

}  // namespace detail
}  // namespace aperture
