// All that the C++17 part of the project sees.
#pragma once

#include <vector>

/// Throws a `std::exception` if there is no GPU.
std::vector<float> find_edges(const std::vector<float>& pixels, int width, int height);
