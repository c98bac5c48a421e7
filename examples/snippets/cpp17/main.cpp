#include <iostream>

#include "edges.hpp"

int main() {
  std::cout << "C++ " << __cplusplus << '\n';
  try {
    const float edge = find_edges({0, 0, 9, 9}, 4, 1)[1];
    std::cout << "edge " << edge << '\n';
  } catch (const std::exception& failure) {
    std::cout << "no GPU: " << failure.what() << '\n';
  }
}
