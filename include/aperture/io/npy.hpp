// NumPy's .npy files. Needs no other library.
#pragma once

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
  explicit npy_file(std::filesystem::path path) : file_(std::move(path)), header_(detail::read_npy_header(file_)) {}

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

  /// An array of rows x columns, or of frames x rows x columns.
  template <class T>
  [[nodiscard]] host_image<T> read_image() {
    const std::size_t axes = shape().size();
    file_.require(axes == 2 || axes == 3, "has the shape ", detail::shape_text(shape()), ", but needs 2 or 3 axes");
    return read_as<T>({shape()[axes - 1], shape()[axes - 2]}, axes == 3 ? shape()[0] : 1);
  }

  /// An array of N, N x 1 or 1 x N.
  template <class T>
  [[nodiscard]] std::vector<T> read_vector() {
    file_.require(std::ranges::count(shape(), 1) + 1 >= std::ssize(shape()), "has the shape ",
                  detail::shape_text(shape()), ", but must be a vector");
    const host_image<T> row = read_values<T>();
    return {row.data(), row.data() + count()};
  }

  /// An array of any shape, as one row in C's order.
  template <class T>
  [[nodiscard]] host_image<T> read_values() {
    return read_as<T>({count(), 1}, 1);
  }

 private:
  [[nodiscard]] index_t count() const {
    return std::accumulate(shape().begin(), shape().end(), index_t{1}, std::multiplies{});
  }

  template <class T>
  host_image<T> read_as(extent size, index_t frames) {
    const auto decode = detail::decoder_for<T>(header_);
    file_.require(decode != nullptr, "holds ", type_name(), " values, which cannot be used as ",
                  real<T> ? "real numbers" : "another type than that");
    host_image<T> values = detail::blaming(path(), [&] { return host_image<T>(size, frames); });

    // The file is read from start to end. In Fortran order its first axis is the fastest.
    const bool transposed = header_.fortran_order && shape().size() > 1;
    const index_t run = transposed ? shape()[0] : count();
    constexpr index_t most_at_once = 1 << 16;
    std::vector<std::byte> bytes(static_cast<std::size_t>(std::min(run, most_at_once) * header_.item_bytes));
    for (index_t done = 0; done < count();) {
      const index_t items = std::min(most_at_once, run - done % run);
      file_.read(header_.data_offset + done * header_.item_bytes, items * header_.item_bytes, bytes.data());
      decode(header_, bytes.data(), items, values.data() + (transposed ? place_in_c_order(done) : done), count() / run);
      done += items;
    }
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
  file.write(detail::npy_header_text(detail::npy_kind<channel_of<T>>(), sizeof(channel_of<T>), shape));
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
