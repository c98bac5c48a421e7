#include "tests/support/testing.hpp"

namespace testing {

TEST_CASE("another project finds the package in a prefix that was installed and then moved") {
  const scratch_folder folder;
  const std::filesystem::path source = APERTURE_SOURCE_DIR;
  const outcome result =
      run_in(folder.path(),
             "cmake -S " + shell_word(source) + " -B library -DAPERTURE_EXAMPLES=OFF -DAPERTURE_TESTS=OFF && " +
                 "cmake --install library --prefix installed && mv installed moved && rm -r library && cmake -S " +
                 shell_word(source / "tests/package/consumer") +
                 " -B consumer -DCMAKE_PREFIX_PATH=\"$PWD/moved\" && cmake --build consumer && consumer/consumer");
  CHECK_MESSAGE((result.status == 0 && result.says("echo 3\n")), result.output);
}

TEST_CASE("the README and the manual quote their examples as they are") {
  const std::filesystem::path source = APERTURE_SOURCE_DIR;
  const std::string snippet = read_file(source / "examples/snippets/first_image.cu");
  CHECK(read_file(source / "README.md").find(snippet.substr(snippet.find("#include"))) != std::string::npos);
  const std::string stencil = read_file(source / "examples/snippets/own_stencil.cu");
  const std::string functor = stencil.substr(0, stencil.find("int main")).substr(stencil.find("struct"));
  CHECK(read_file(source / "docs/filters.md").find(functor) != std::string::npos);
  const std::string sampler = read_file(source / "examples/snippets/own_sampler.cu");
  const std::string kernel = sampler.substr(0, sampler.find("int main")).substr(sampler.find("template"));
  CHECK(read_file(source / "docs/interpolation.md").find(kernel) != std::string::npos);
  const std::string viewer = read_file(source / "examples/snippets/live_viewer.cu");
  CHECK(read_file(source / "docs/optics.md").find(viewer.substr(viewer.find("int main"))) != std::string::npos);
  const std::string reader = read_file(source / "examples/snippets/from_cphd.cu");
  CHECK(read_file(source / "docs/satellite.md").find(reader.substr(reader.find("int main"))) != std::string::npos);
}

}  // namespace testing
