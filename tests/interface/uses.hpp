// This folder uses every public name of release 1.0, as a user's program might, and is only compiled. Later releases
// may add to it. A line that has to change is a broken promise.
// It has the names of release 1.1 too.
#pragma once

#include <aperture/core.hpp>

namespace ap = aperture;

template <class... Values>
void use(const Values&... /*values*/) {}
