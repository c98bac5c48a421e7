// A TIFF page's annotations, and the private tags by which other programs say that more frames follow it.
#pragma once

#include "examples/support/codecs/tiff_session.hpp"
#include "examples/support/raster.hpp"

namespace support {

/// Of the current page, whose pixels are `image`.
void read_annotations(const tiff_session& session, raster& image);
void write_annotations(const tiff_session& session, const raster& image);

std::optional<double> no_data_of(const tiff_session& session);

/// How many frames a file of ImageJ, MetaMorph or tifffile says that it has, and otherwise 1. Those programs may write
/// only the first frame's directory, and the other frames' pixels straight after that one's.
double declared_frames(const tiff_session& session, double samples_in_frame);

}  // namespace support
