// team.hpp, for a build without MPI.
#include "examples/sar_image/team.hpp"
#include "examples/support/text.hpp"

namespace sar_image {

team::team() = default;
team::~team() = default;

void team::together(const std::function<void()>& work) const {
  support::require(!is_one_of_several(),
                   "this program was built without MPI, so each process would form the whole image");
  work();
}

aperture::index_t team::least(aperture::index_t value) const { return value; }
void team::add_up(std::span<double> /*numbers*/) const {}
std::vector<bool> team::meet(bool flag) const { return {flag}; }
void team::share(std::span<std::byte> /*bytes*/) const {}
bool team::has_failed() const { return false; }
void team::send_to_leader(std::span<const std::byte> /*bytes*/) const {}
void team::receive(int /*from*/, std::span<std::byte> /*bytes*/) const {}

}  // namespace sar_image
