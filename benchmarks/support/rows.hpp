// Each of these adds its rows to the suite. Those for the GPU exist only in a build with CUDA.
#pragma once

namespace benchmarks {

void add_backprojection_on_gpu();
void add_backprojection_on_cpu();
void add_filters_on_gpu();
void add_filters_on_cpu();
void add_resampling_on_gpu();
void add_resampling_on_cpu();
void add_statistics_on_gpu();
void add_fourier_on_gpu();
void add_fourier_on_cpu();
void add_study_on_gpu();
void add_study_on_cpu();

}  // namespace benchmarks
