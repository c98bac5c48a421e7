// The exceptions that the library throws.
#pragma once

#include <initializer_list>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "aperture/core/config.hpp"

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

/// Refers to anything that a stream can write. With it all messages share one function, where one for each list of
/// types would be a third of the host code that a call compiles.
struct message_part {
  const void* value;
  void (*write)(std::ostream&, const void*);

  message_part(const char* text)
      : value(text), write([](std::ostream& out, const void* it) { out << static_cast<const char*>(it); }) {}
  template <class T>
  message_part(const T& any)
      : value(&any), write([](std::ostream& out, const void* it) { out << *static_cast<const T*>(it); }) {}
};

APERTURE_OUT_OF_LINE std::string join_parts(std::initializer_list<message_part> parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(10);
  for (const message_part& part : parts) part.write(text, part.value);
  return text.str();
}

/// Joins text and numbers, whatever the user's locale.
template <class... Parts>
std::string message(const Parts&... parts) {
  return join_parts({parts...});
}

template <class Error>
[[noreturn]] __attribute__((cold, noinline)) void throw_parts(std::initializer_list<message_part> parts) {
  throw Error(join_parts(parts));
}

template <class Error, class... Parts>
[[noreturn]] __attribute__((cold, noinline)) void fail(const Parts&... parts) {
  throw_parts<Error>({parts...});
}

/// Text of any length becomes a pointer, so that many checks share one `fail`.
template <class Error = argument_error, class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) fail<Error, std::decay_t<const Parts>...>(parts...);
}

}  // namespace detail
}  // namespace aperture
