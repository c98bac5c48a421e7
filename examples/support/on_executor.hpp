// Runs a library call on images in host memory, whichever the executor.
#pragma once

#include "aperture/core.hpp"

namespace support {

/// `call(input, output)` gets them in the executor's memory.
template <class Executor, class In, class Out, class Call>
void run_on(const Executor& where, aperture::host_view<const In> input, aperture::host_view<Out> output,
            const Call& call) {
  if constexpr (std::same_as<Executor, aperture::cpu>) {
    call(input, output);
  } else {
    const auto from = aperture::make_copy(where, input);
    auto to = aperture::make_image<Out>(where, output.size(), output.frames());
    call(from.view(), to.view());
    aperture::copy(where, to, output);
    where.wait();
  }
}

}  // namespace support
