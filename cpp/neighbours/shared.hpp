// A read-only array that keeps its memory alive, whether the core or the caller allocated it.
#pragma once

#include <memory>
#include <span>
#include <utility>

namespace subspan::neighbours {

template <class T>
struct Shared : std::span<const T> {
  Shared() = default;
  Shared(std::span<const T> borrowed) : std::span<const T>(borrowed) {}

  // Takes over a std::vector or an Eigen matrix.
  template <class Container>
  static Shared own(Container container) {
    const auto held = std::make_shared<Container>(std::move(container));
    Shared array(std::span<const T>(held->data(), held->size()));
    array.owner = held;
    return array;
  }

  std::shared_ptr<void> owner;
};

}  // namespace subspan::neighbours
