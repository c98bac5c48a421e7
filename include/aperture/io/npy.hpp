// NumPy's .npy files. Needs no other library.
#pragma once

#include <algorithm>
#include <functional>
#include <numeric>

#include "aperture/core/image.hpp"
#include "aperture/io/detail/npy_values.hpp"
#include "aperture/io/output_file.hpp"

namespace aperture::io {

/// An open .npy file of integers, floats or complex numbers: any width, byte order and axis order. Values are
/// converted to `float`, `double` or a complex type; an integer type or `half` must be the stored one. Every member
/// throws `file_error`, naming the file and the cause.
class npy_file {
 public:
  /// Reads the header, and checks it against the file's size.
  explicit npy_file(std::filesystem::path path) : npy_file(detail::input_file(std::move(path))) {}
  explicit npy_file(detail::input_file file) : file_(std::move(file)), header_(detail::read_npy_header(file_)) {}

  [[nodiscard]] const std::filesystem::path& path() const { return file_.path(); }
  [[nodiscard]] const std::vector<index_t>& shape() const { return header_.shape; }
  [[nodiscard]] bool is_complex() const { return header_.kind == 'c'; }

  /// As NumPy names it: "float32", "complex128", "uint8".
  [[nodiscard]] std::string type_name() const {
    switch (header_.kind) {
      case 'b': return "bool";
      case 'i': return detail::message("int", 8 * header_.item_bytes);
      case 'u': return detail::message("uint", 8 * header_.item_bytes);
      default: return detail::message(is_complex() ? "complex" : "float", 8 * header_.item_bytes);
    }
  }

  /// An array of rows x columns, or of frames x rows x columns. A pixel of several channels has them on one more axis,
  /// at the end.
  template <class T>
  [[nodiscard]] host_image<T> read_image() const {
    constexpr int channels = channel_count<T>;
    const std::size_t axes = shape().size() - (channels > 1 ? 1 : 0);
    file_.require((axes == 2 || axes == 3) && (channels == 1 || shape().back() == channels), "has the shape ",
                  detail::shape_text(shape()), ", but needs 2 or 3 axes",
                  channels > 1 ? detail::message(", and then one of ", channels, " channels") : "");
    return read_as<T>({shape()[axes - 1], shape()[axes - 2]}, axes == 3 ? shape()[0] : 1);
  }

  /// An array of N, N x 1 or 1 x N.
  template <class T>
  [[nodiscard]] std::vector<T> read_vector() const {
    file_.require(std::ranges::count(shape(), 1) + 1 >= std::ssize(shape()), "has the shape ",
                  detail::shape_text(shape()), ", but must be a vector");
    const host_image<T> row = read_values<T>();
    return {row.data(), row.data() + items()};
  }

  /// An array of any shape, as one row in C's order.
  template <class T>
  [[nodiscard]] host_image<T> read_values() const {
    return read_as<T>({items(), 1}, 1);
  }

  /// Writes `array[first : first + count]` to `to`, in C's order, for an array that is too large to hold. Throws
  /// `argument_error` if there are no such rows.
  template <class T>
  void read_rows(index_t first, index_t count, T* to) const {
    detail::require(first >= 0 && count >= 0 && count <= rows() - first, "npy: ", count, " rows from ", first,
                    " were asked for, but there are ", rows());
    const auto decode = decoder<T>();
    if (count == 0) return;
    // In Fortran order the first axis is the fastest, so the rows are a run in each column.
    const index_t row_items = items() / rows();
    const index_t runs = header_.fortran_order ? row_items : 1;
    const index_t run = header_.fortran_order ? count : count * row_items;
    constexpr index_t most_at_once = 1 << 16;
    std::vector<std::byte> bytes(static_cast<std::size_t>(std::min(run, most_at_once) * header_.item_bytes));
    for (index_t column = 0; column < runs; ++column) {
      const index_t start = header_.fortran_order ? column * rows() + first : first * row_items;
      for (index_t done = 0; done < run; done += most_at_once) {
        const index_t now = std::min(most_at_once, run - done);
        file_.read(header_.data_offset + (start + done) * header_.item_bytes, now * header_.item_bytes, bytes.data());
        decode(header_, bytes.data(), now, to + (column == 0 ? 0 : place_in_c_order(column * rows())) + done * runs,
               runs);
      }
    }
  }

 private:
  [[nodiscard]] index_t rows() const { return shape().empty() ? 1 : shape()[0]; }

  [[nodiscard]] index_t items() const {
    return std::accumulate(shape().begin(), shape().end(), index_t{1}, std::multiplies{});
  }

  template <class T>
  [[nodiscard]] auto decoder() const {
    const auto decode = detail::decoder_for<T>(header_);
    file_.require(decode != nullptr, "holds ", type_name(), " values, which cannot be used as ",
                  real<T> ? "real numbers" : "another type than that");
    return decode;
  }

  template <class T>
  [[nodiscard]] host_image<T> read_as(extent size, index_t frames) const {
    [[maybe_unused]] const auto checked = decoder<channel_of<T>>();
    host_image<T> values = detail::blaming(path(), [&] { return host_image<T>(size, frames); });
    read_rows(0, rows(), reinterpret_cast<channel_of<T>*>(values.data()));
    return values;
  }

  [[nodiscard]] index_t place_in_c_order(index_t place_in_file) const {
    index_t place = 0;
    for (const index_t length : shape()) {
      place = place * length + place_in_file % length;
      place_in_file /= length;
    }
    return place;
  }

  detail::input_file file_;
  detail::npy_header header_;
};

/// For an array that is not held whole. Its values must follow, in C's order. Returns the bytes that it wrote.
template <class T>
index_t write_npy_header(output_file& file, const std::vector<index_t>& shape) {
  const std::string text = detail::npy_header_text(detail::npy_kind<T>(), sizeof(T), shape);
  file.write(text);
  return std::ssize(text);
}

/// Writes an image in host memory as rows x columns, or a stack as frames x rows x columns. Pixels of
/// several channels add an axis at the end.
template <image_like Image>
void write_npy(output_file& file, const Image& image) {
  using T = typename view_of<const Image>::value_type;
  static_assert(image_of<const Image, const T, host_memory>, "write_npy: the image must be in host memory");
  const host_view<const T> view = as_view(image);
  std::vector<index_t> shape{view.frames(), view.height(), view.width()};
  if (view.frames() == 1) shape.erase(shape.begin());
  if (channel_count<T> > 1) shape.push_back(channel_count<T>);
  write_npy_header<channel_of<T>>(file, shape);
  for (index_t frame = 0; frame < view.frames() && !view.empty(); ++frame) {
    for (index_t y = 0; y < view.height(); ++y) file.write(view.row(y, frame), view.width() * index_t{sizeof(T)});
  }
}

/// The file appears whole or not at all. Throws `file_error`.
template <image_like Image>
void write_npy(const std::filesystem::path& path, const Image& image) {
  output_file file(path);
  write_npy(file, image);
  file.commit();
}

}  // namespace aperture::io
