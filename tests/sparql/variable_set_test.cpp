#include "sparql/variable_set.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

namespace weft::sparql {
namespace {

TEST(VariableSet, ACopyKeepsItsVariables) {
  VariableSet first{"b"};
  const VariableSet copy = first;
  const VariableSet either = first | VariableSet();
  first.insert("a");
  first.insert("c");
  EXPECT_EQ(first, (VariableSet{"a", "b", "c"}));
  EXPECT_EQ(copy, VariableSet{"b"});
  EXPECT_EQ(either, VariableSet{"b"});
}

TEST(VariableSet, CombinesSetsOfAnySizes) {
  std::mt19937 random(1);
  const auto any = [&] {
    std::set<Variable> variables;
    for (size_t count = (size_t{1} << random() % 9) - 1; count > 0; --count)
      variables.insert(std::to_string(random() % 100));
    return std::vector(variables.begin(), variables.end());
  };
  for (int round = 0; round < 500; ++round) {
    const std::vector<Variable> a = any();
    const std::vector<Variable> b = any();
    std::vector<Variable> either;
    std::vector<Variable> both;
    std::vector<Variable> rest;
    std::ranges::set_union(a, b, std::back_inserter(either));
    std::ranges::set_intersection(a, b, std::back_inserter(both));
    std::ranges::set_difference(a, b, std::back_inserter(rest));
    EXPECT_EQ((VariableSet(a) | VariableSet(b)).list(), either);
    EXPECT_EQ((VariableSet(a) & VariableSet(b)).list(), both);
    EXPECT_EQ((VariableSet(a) - VariableSet(b)).list(), rest);
    EXPECT_EQ(VariableSet(a).includes(VariableSet(b)), both == b);
  }
}

}  // namespace
}  // namespace weft::sparql
