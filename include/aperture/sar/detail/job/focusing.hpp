// Autofocus over a `collection`, within a job's memory.
#pragma once

#include "aperture/sar/autofocus.hpp"
#include "aperture/sar/detail/job/launch.hpp"

namespace aperture::sar::detail {

/// Less memory takes shorter blocks and strips, but the same pixels are searched.
APERTURE_OUT_OF_LINE autofocus_options plan_focusing(const job_pulses& pulses, extent grid,
                                                     const job_machine& machine) {
  constexpr index_t least_rows = 16;
  autofocus_options options;
  const chunk_memory chunk(pulses, machine);
  // Two parts of each history, its padded spectrum, and as much again for a GPU's transforms.
  const double histories =
      ((machine.on_gpu ? 6 : 4) * machine.bin_bytes * static_cast<double>(options.scatterers) + 256) *
      static_cast<double>(pulses.data().pulses);
  const auto block_bytes = [&](index_t count) {
    return chunk.of(count) + static_cast<double>(count) * (chunk.profile + 2 * chunk.samples + 640);
  };
  const double row_bytes = (machine.bin_bytes + 2) * static_cast<double>(grid.width);
  const double least = chunk.fixed + histories + block_bytes(1) + least_rows * row_bytes;
  require<memory_error>(least <= machine.memory_bytes, "out of memory: autofocus needs ", std::ceil(least / mebibyte),
                        " MiB, but there are only ", std::floor(machine.memory_bytes / mebibyte));

  const double spare = machine.memory_bytes - least;
  options.factorization.scratch_bytes = static_cast<index_t>(std::min(1024 * mebibyte, spare / 4));
  options.block_pulses =
      std::min(pulses.data().pulses,
               1 + static_cast<index_t>(std::min(4095., (machine.on_gpu ? 1024 : 256) * mebibyte / chunk.profile)));
  while (options.block_pulses > 1 && block_bytes(options.block_pulses) - block_bytes(1) > spare / 3)
    options.block_pulses = options.block_pulses * 7 / 8;
  options.strip_rows =
      least_rows + static_cast<index_t>(std::min(spare / 3 / row_bytes, static_cast<double>(grid.height)));
  return options;
}

template <real T, executor Executor>
APERTURE_HIDDEN autofocus_result focus_collection(const Executor& where, const collection& data, const plane& grid,
                                                  const job_options& options) {
  require_valid(surface{grid}, options);
  require(!data.dwell_at,
          "autofocus: the collection is a stripmap, but the scatterers must all be lit by the same pulses");
  const job_pulses pulses(data, options, grid.position(grid.size.width / 2, grid.size.height / 2));
  const autofocus_options plan = plan_focusing(pulses, grid.size, machine_of<T>(where, options));

  sample_reader<T, Executor> reader(where, pulses, plan.block_pulses);
  host_image<complex<T>> samples({pulses.compression.samples_per_pulse, plan.block_pulses});
  const pulse_reader<T> read = [&](index_t first, index_t count) {
    require<error>(
        !options.on_progress || options.on_progress(static_cast<double>(first) / static_cast<double>(data.pulses)),
        "autofocus was cancelled");
    const auto block = reader.read(first, count);
    const auto rows = samples.view().rows(0, count);
    aperture::copy(where, block.samples, rows);
    where.wait();
    return pulse_block<T, host_memory>{rows, block.pulses, block.receivers, block.bands};
  };
  return autofocus<T>(where, read, pulses.compression, grid, plan);
}

}  // namespace aperture::sar::detail
