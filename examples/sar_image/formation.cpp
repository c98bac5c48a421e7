#include "examples/sar_image/formation.hpp"

#include "examples/sar_image/flags.hpp"
#include "examples/support/progress.hpp"

namespace sar_image {
namespace {

/// Calls `visit` on each of a tile's views, in an order that the sender and the receiver agree on.
void each_view(auto& tile, const auto& visit) {
  visit(tile.values);
  visit(tile.amplitudes);
  visit(tile.levels);
  for (auto& overview : tile.overviews) visit(overview);
}

template <ap::real T>
void send_tile(const team& ranks, const ap::sar::image_tile<T>& tile) {
  ranks.send_to_leader(std::as_bytes(std::span(&tile.place, 1)));
  ranks.send_to_leader(std::as_bytes(std::span(&tile.layer, 1)));
  each_view(tile, [&](const auto& view) {
    const ap::extent size = view.size();
    ranks.send_to_leader(std::as_bytes(std::span(&size, 1)));
    ranks.send_to_leader(std::as_bytes(std::span(view.data(), static_cast<std::size_t>(size.area()))));
  });
}

/// The result points into `memory`.
template <ap::real T>
ap::sar::image_tile<T> receive_tile(const team& ranks, int from, int overviews,
                                    std::vector<ap::host_image<std::byte>>& memory) {
  ap::sar::image_tile<T> tile;
  tile.overviews.resize(static_cast<std::size_t>(overviews));
  ranks.receive(from, std::as_writable_bytes(std::span(&tile.place, 1)));
  ranks.receive(from, std::as_writable_bytes(std::span(&tile.layer, 1)));
  each_view(tile, [&]<class Pixel>(ap::host_view<const Pixel>& view) {
    ap::extent size;
    ranks.receive(from, std::as_writable_bytes(std::span(&size, 1)));
    ap::host_image<std::byte>& bytes = memory.emplace_back(ap::extent{size.area(), sizeof(Pixel)});
    ranks.receive(from, {bytes.data(), static_cast<std::size_t>(bytes.bytes())});
    view = {reinterpret_cast<const Pixel*>(bytes.data()), size};
  });
  return tile;
}

/// One round, in which each rank offers a tile or none. Returns whether any did.
template <ap::real T>
bool exchange_tiles(const team& ranks, const ap::sar::image_tile<T>* own, int overviews,
                    const typename processor<T>::tile_taker& write) {
  const std::vector<bool> offers = ranks.meet(own != nullptr);
  if (!ranks.leads() && own != nullptr) send_tile(ranks, *own);
  std::exception_ptr failure;  // The leader must take every tile, even once it cannot write them.
  for (int rank = 0; ranks.leads() && rank < ranks.size(); ++rank) {
    if (!offers[static_cast<std::size_t>(rank)]) continue;
    std::vector<ap::host_image<std::byte>> memory;
    const ap::sar::image_tile<T> tile = rank == 0 ? *own : receive_tile<T>(ranks, rank, overviews, memory);
    try {
      if (!failure) write(tile);
    } catch (...) {
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  return std::ranges::count(offers, true) > 0;
}

}  // namespace

template <ap::real T>
ap::sar::job_report form_image(const processor<T>& device, const team& ranks, const ap::sar::collection& data,
                               const ap::sar::surface& pixels, ap::sar::job_options options,
                               const typename processor<T>::tile_taker& write) {
  const support::progress_bar bar("Forming", ranks.leads());
  options.on_progress = [&](double share) {
    require<ap::error>(bar.show(share), "interrupted; nothing was written");
    if (ranks.has_failed()) throw team_failure{};
    return true;
  };
  const int overviews = options.contents.overviews;
  options.team = {ranks.rank(), ranks.size(), [&](std::span<double> numbers) {
                    while (exchange_tiles<T>(ranks, nullptr, overviews, write)) continue;
                    ranks.add_up(numbers);
                  }};
  const auto offer = [&](const ap::sar::image_tile<T>& tile) { exchange_tiles<T>(ranks, &tile, overviews, write); };
  const ap::sar::job_report report = device.form(data, pixels, options, ranks.size() == 1 ? write : offer);
  require<ap::error>(!support::progress_bar::interrupted(), "interrupted; nothing was written");
  return report;
}

template ap::sar::job_report form_image(const processor<float>&, const team&, const ap::sar::collection&,
                                        const ap::sar::surface&, ap::sar::job_options,
                                        const processor<float>::tile_taker&);
template ap::sar::job_report form_image(const processor<double>&, const team&, const ap::sar::collection&,
                                        const ap::sar::surface&, ap::sar::job_options,
                                        const processor<double>::tile_taker&);

}  // namespace sar_image
