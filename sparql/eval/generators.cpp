// The functions that give something new each time.

#include <fmt/core.h>

#include <atomic>
#include <random>

#include "sparql/eval/functions.h"

namespace weft::sparql::eval {
namespace {

uint64_t random_bits() {
  thread_local std::mt19937_64 generator = [] {
    std::random_device device;
    std::seed_seq seed = {device(), device(), device(), device(), device(), device()};
    return std::mt19937_64(seed);
  }();
  return generator();
}

Term random_double(Arguments, Frame& frame) {
  return Number(Number::Type::Double, static_cast<double>(random_bits() >> 11) * 0x1p-53).to_term(frame.arena);
}

/// Version 4 of RFC 4122.
std::string new_uuid() {
  const uint64_t high = random_bits();
  const uint64_t low = random_bits();
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high >> 32, (high >> 16) & 0xFFFF, high & 0xFFF,
                     0x8000 | (low >> 50), low & 0xFFFF'FFFF'FFFF);
}

Term uuid(Arguments, Frame& frame) { return frame.arena.iri("urn:uuid:" + new_uuid()); }
Term str_uuid(Arguments, Frame& frame) { return frame.arena.string(new_uuid()); }

Term fresh_blank(Arguments, Frame& frame) {
  static std::atomic<uint64_t> count = 0;
  return frame.arena.blank("new", std::to_string(count++));
}

/// The batch's own numbers. Without those, each solution is seen only this once, and gets a number that none has.
class SolutionNumber final : public Node {
 public:
  rdf::Column terms(Frame& frame, Rows rows) const override {
    const rdf::Column* own = frame.batch.find(kSolutionNumber);
    if (own != nullptr) return rdf::gather(*own, rows);
    static std::atomic<int64_t> taken = 0;
    if (!frame.first_number) frame.first_number = taken -= static_cast<int64_t>(frame.batch.rows);
    rdf::Column numbers(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) numbers[i] = Term::integer(*frame.first_number + rows[i]);
    return numbers;
  }
};

/// The arguments are the label and the number of the solution.
Term labelled_blank(Arguments in, Frame& frame) {
  if (!is_plain_string(in[0])) return {};
  return frame.arena.blank("new", fmt::format("{}n{}", in[1].small_integer(), in[0].text()));
}

}  // namespace

NodePtr compile_generator(Function function, Nodes& arguments) {
  switch (function) {
    case Function::Rand: return make_strict(arguments, random_double);
    case Function::Uuid: return make_strict(arguments, uuid);
    case Function::StrUuid: return make_strict(arguments, str_uuid);
    case Function::Bnode:
      if (arguments.empty()) return make_strict(arguments, fresh_blank);
      arguments.push_back(std::make_unique<SolutionNumber>());
      return make_strict(arguments, labelled_blank);
    default: return nullptr;
  }
}

}  // namespace weft::sparql::eval
