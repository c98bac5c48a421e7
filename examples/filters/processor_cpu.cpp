#include "examples/filters/processor_on.hpp"

std::unique_ptr<filters::processor> filters::make_cpu_processor() { return std::make_unique<processor_on<ap::cpu>>(); }
