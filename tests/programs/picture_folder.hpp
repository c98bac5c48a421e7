// A folder in which tests make pictures, and run the programs on them.
#pragma once

#include "tests/image/oracle.hpp"
#include "tests/programs/pictures.hpp"

namespace testing {

using support::sample_type;

struct picture_folder {
  scratch_folder folder;
  random_source random{1};

  /// Returns the last frame.
  picture make(const std::string& name, const support::raster_shape& shape) {
    support::raster image(shape);
    picture frame;
    for (ap::index_t i = 0; i < shape.frames; ++i) {
      frame = random_picture(random, shape.size, {storage_of(image), shape.channels});
      encode(frame, image.row(0, i), shape.row_bytes(), storage_of(image));
    }
    save(folder / name, image);
    return frame;
  }

  /// Runs a program, and returns the last frame that it wrote.
  [[nodiscard]] picture run(const std::string& name, const std::string& arguments, const std::string& output,
                            sample_type type) const {
    const outcome result = run_in(folder.path(), program(name) + " " + arguments + " -o " + output);
    REQUIRE_MESSAGE(result.status == 0, result.output);
    const support::raster image = support::read_image(folder / output);
    CHECK(image.shape().type == type);
    return picture_of(image, image.shape().frames - 1);
  }

  /// Checks that a program fails with these words, and changes no file: not even kept.png, if it is told to write that.
  void refuses(const std::string& name, const std::string& arguments, const std::string& words) const {
    write_file(folder / "kept.png", "precious");
    const long entries = folder.entries();
    const outcome result = run_in(folder.path(), program(name) + " " + arguments);
    CHECK_MESSAGE((result.status == 1 && result.says(words)), "expected '", words, "' in: ", result.output);
    CHECK((read_file(folder / "kept.png") == "precious" && folder.entries() == entries));
  }
};

}  // namespace testing
