#pragma once

#include <string>
#include <vector>

#include "planner/plan.h"

namespace weft::planner {

/// One node of a plan, in words.
struct Description {
  /// The same text, sent to each of some sources.
  struct Request {
    std::vector<std::string> sources;
    std::string text;
  };

  std::string name;
  std::string detail;
  std::vector<Request> requests;
  /// The members that are not asked, each group with the reason as its text.
  std::vector<Request> left_out;
  /// For each input, how it is used; empty where that goes without saying.
  std::vector<std::string> input_roles;
  /// How it divides its rows among the workers.
  std::string partitioning;
};

std::string describe(const sparql::TriplePattern& triple);
/// Without `with_requests` it is cheap, and asks the sources nothing.
Description describe(const Plan& plan, bool with_requests);

}  // namespace weft::planner
