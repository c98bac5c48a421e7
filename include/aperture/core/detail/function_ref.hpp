// A callback for host code that is compiled once, and not for each caller.
#pragma once

#include "aperture/core/config.hpp"

namespace aperture::detail {

template <class Signature>
class function_ref;

/// Refers to a function object that outlives it. Unlike `std::function` it never allocates, and it spares every unit
/// the time to parse <functional>.
template <class Result, class... Arguments>
class function_ref<Result(Arguments...)> {
 public:
  template <class Function>
  APERTURE_HIDDEN function_ref(const Function& function)
      : function_(&function), call_([](const void* erased, Arguments... arguments) -> Result {
          return (*static_cast<const Function*>(erased))(arguments...);
        }) {}

  Result operator()(Arguments... arguments) const { return call_(function_, arguments...); }

 private:
  const void* function_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace aperture::detail
