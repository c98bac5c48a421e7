#include <aperture/image.hpp>
#include <aperture/sar.hpp>

#include "work.hpp"

int main() { form_and_filter(ap::cpu{}); }
