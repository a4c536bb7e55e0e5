#pragma once

#include <span>

#include "mediator/server/http.h"
#include "weft/results.h"

namespace weft::server {

struct Representation {
  std::string_view media_type;
  Format format;

  std::string content_type() const;
};

/// What the client likes best for an answer of this form. Throws Refusal if it accepts nothing that there is.
Representation negotiate(const Request& request, Results::Form form);
/// From 0 to 1. It is 0 unless the header names `value` itself, or has a wildcard that covers it.
double quality_of(std::string_view value, std::string_view accept_header);

}  // namespace weft::server
