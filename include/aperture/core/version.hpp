// The release. A program that works with one release works with every later one of the same major number.
#pragma once

// NOLINTBEGIN(modernize-macro-to-enum): they are for `#if`
#define APERTURE_VERSION_MAJOR 1
#define APERTURE_VERSION_MINOR 1
#define APERTURE_VERSION_PATCH 0
// NOLINTEND(modernize-macro-to-enum)
