// Random trials of frequency-domain filters.
#pragma once

#include "tests/fourier/rig.hpp"

namespace testing {

using filter_call = std::function<filtered(const field&, const field&, ap::frequency_filter_options, layout)>;

/// Random fields, sizes and gains on each canvas, against the direct sums. `fuses` says which engine must have run.
void check_filters(const std::vector<ap::extent>& canvases, double limit, bool fuses, const filter_call& filter);

/// Between them they have every radix in a row and in a column, and from no outer pass to three.
inline const std::vector<ap::extent> fused_canvases{{16, 16},  {32, 48},  {48, 32},  {64, 80},  {80, 64},
                                                    {112, 16}, {16, 112}, {128, 16}, {16, 128}, {256, 16},
                                                    {16, 256}, {480, 16}, {16, 672}};

}  // namespace testing
