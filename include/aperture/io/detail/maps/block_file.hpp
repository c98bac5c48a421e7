// The square blocks of a tiled TIFF, written as rectangles arrive in any order. libtiff would write them one at a time,
// and one overview after another.
#pragma once

#include <algorithm>

#include "aperture/core/copy.hpp"
#include "aperture/io/output_file.hpp"

namespace aperture::io::detail {

/// One level of the pyramid. A block that has no place yet is all NaN.
struct block_layer {
  static constexpr index_t side = 256;

  extent size;
  std::vector<std::uint64_t> places =
      std::vector<std::uint64_t>(static_cast<std::size_t>(across() * divide_up(size.height, side)));

  [[nodiscard]] index_t across() const { return divide_up(size.width, side); }
};

/// A pixel is `parts` numbers.
template <real T>
class block_file {
 public:
  static constexpr index_t side = block_layer::side;

  block_file(output_file& file, index_t parts) : file_(file), parts_(parts) {}

  [[nodiscard]] index_t block_bytes() const { return side * side * parts_ * index_t{sizeof(T)}; }

  /// `numbers` has `given_parts` for each pixel, and the rest are 0.
  APERTURE_HIDDEN void write(block_layer& layer, index_t x, index_t y, host_view<const T> numbers,
                             index_t given_parts) {
    const rectangle whole{x, y, numbers.width() / given_parts, numbers.height()};
    std::vector<piece> pieces;
    for (index_t top = y; top < y + whole.height; top = top / side * side + side) {
      for (index_t left = x; left < x + whole.width; left = left / side * side + side) {
        const rectangle part{left % side, top % side, std::min(side - left % side, x + whole.width - left),
                             std::min(side - top % side, y + whole.height - top)};
        std::uint64_t& place = layer.places[static_cast<std::size_t>(top / side * layer.across() + left / side)];
        pieces.push_back({numbers.crop({(left - x) * given_parts, top - y, part.width * given_parts, part.height}),
                          part, &place, place == 0});
      }
    }
    const int threads = std::min(cpu{}.thread_count(), 8);
    parallel_for(threads, std::ssize(pieces),
                 [&](index_t which, int /*worker*/) { pieces[static_cast<std::size_t>(which)].look_for_data(); });
    for (const piece& one : pieces) {
      if (one.is_new && one.has_data) *one.place = take_block();
    }
    std::vector<host_image<T>> buffers(static_cast<std::size_t>(threads));
    parallel_for(threads, std::ssize(pieces), [&](index_t which, int worker) {
      const piece& one = pieces[static_cast<std::size_t>(which)];
      if (*one.place != 0) write_piece(one, given_parts, buffers[static_cast<std::size_t>(worker)]);
    });
  }

  /// Every block that has no data shares one, which any reader can read.
  APERTURE_HIDDEN void place_empty_blocks(block_layer& layer) {
    if (empty_block_ == 0 && std::ranges::count(layer.places, 0) > 0) {
      host_image<T> buffer;
      empty_block_ = take_block();
      write_piece({{}, {}, &empty_block_, true}, parts_, buffer);
    }
    std::ranges::replace(layer.places, std::uint64_t{0}, empty_block_);
  }

 private:
  struct piece {
    host_view<const T> numbers;
    rectangle part;  // of its block
    std::uint64_t* place;
    bool is_new;
    bool has_data = false;

    void look_for_data() {
      for (index_t row = 0; row < numbers.height() && !has_data; ++row)
        has_data =
            std::any_of(numbers.row(row), numbers.row(row) + numbers.width(), [](T value) { return is_finite(value); });
    }
  };

  std::uint64_t take_block() { return static_cast<std::uint64_t>(std::exchange(end_, end_ + block_bytes())); }

  /// A new block is written whole, and an old one only in the rows that change.
  void write_piece(const piece& one, index_t given_parts, host_image<T>& buffer) {
    if (buffer.data() == nullptr) buffer = host_image<T>({side * parts_, side});
    const index_t first_row = one.is_new ? 0 : one.part.y;
    const auto rows = buffer.view().rows(first_row, one.is_new ? side : one.part.height);
    const index_t offset = static_cast<index_t>(*one.place) + first_row * rows.pitch();
    const index_t bytes = rows.height() * rows.pitch();
    if (one.is_new && one.part.width * one.part.height < side * side)
      std::fill_n(rows.data(), rows.size().area(), not_a_number<T>());
    if (!one.is_new && one.part.width < side)
      require_of(file_.path(), read_whole(file_.descriptor(), offset, bytes, rows.data()),
                 "cannot be written: ", last_system_error());
    for (index_t row = 0; row < one.part.height; ++row) {
      const T* from = one.numbers.row(row);
      T* to = &buffer(one.part.x * parts_, one.part.y + row);
      if (given_parts == parts_) std::copy_n(from, one.numbers.width(), to);
      for (index_t i = 0; given_parts < parts_ && i < one.part.width; ++i)
        to[2 * i] = from[i], to[2 * i + 1] = is_finite(from[i]) ? 0 : from[i];
    }
    file_.write_at(offset, rows.data(), bytes);
  }

  output_file& file_;
  index_t parts_;
  index_t end_ = 4096;  // The first page is for the header.
  std::uint64_t empty_block_ = 0;
};

}  // namespace aperture::io::detail
