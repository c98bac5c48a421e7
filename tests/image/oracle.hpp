// What each family of filters should give, and how to ask for it.
#pragma once

#include <random>

#include "tests/image/rig.hpp"

namespace testing {

using random_source = std::mt19937;

inline int between(random_source& random, int low, int high) {
  return std::uniform_int_distribution(low, high)(random);
}

/// Over an integer type's whole range, with many values at its ends; otherwise from -100 to 300.
picture random_picture(random_source& random, ap::extent size, format type);

/// Any border, and taps that suit the filter.
request random_request(random_source& random, const filter& tested);

/// Whether the family takes a border and a region.
bool is_stencil(const filter& tested);

ap::extent output_size(const filter& tested, const request& asked, ap::extent input);

std::string describe(const filter& tested, const request& asked, ap::extent size);

/// Checks one frame: exactly where the arithmetic is on integers, and otherwise to the rounding of its type.
void check_result(const filter& tested, const request& asked, const picture& input, const picture& output);

}  // namespace testing
