#pragma once

#include <span>

#include "federation/endpoint/whole_answer.h"

namespace weft::federation {

/// A query, and where its rows go.
struct Branch {
  Select select;
  Sink* sink = nullptr;
};

/// Sends the queries as the tagged branches of one UNION, and deals the reply out again.
async::Task<WholeAnswer::Outcome> fetch_together(Endpoint& endpoint, std::span<const Branch> branches, Caller caller);

}  // namespace weft::federation
