#pragma once

#include <array>
#include <string>
#include <vector>

#include "federation/quad_reader.h"

namespace weft::federation::view {
struct View;
}

namespace weft::mediator {

/// Passes on what a view shows of each quad, as repeatable.
class ViewedQuads final : public federation::QuadSink {
 public:
  ViewedQuads(const federation::view::View& view, federation::QuadSink& next) : view_(view), next_(next) {}

  void add(const federation::QuadText& quad, federation::Standing standing) override;

 private:
  const federation::view::View& view_;
  federation::QuadSink& next_;
  std::vector<std::array<rdf::Term, 3>> seen_;
  std::array<std::string, 3> iris_, texts_;
};

}  // namespace weft::mediator
