#include "sparql/eval/term_order.h"

#include <algorithm>
#include <bit>
#include <boost/endian/conversion.hpp>
#include <cmath>
#include <limits>

#include "rdf/xsd/value.h"

namespace weft::sparql::eval {
namespace {

using rdf::Term;
using rdf::TermType;
using rdf::xsd::DateTime;
using rdf::xsd::Duration;
using rdf::xsd::Number;
using rdf::xsd::Value;
using Tie = SortKey::Tie;

// Each type of date or time has a rank of its own, from kDateTime on.
enum Rank : uint8_t { kUnbound, kBlank, kIri, kNumber, kBoolean, kDuration, kDateTime, kText = 255 };

constexpr uint64_t kSignBit = uint64_t{1} << 63;

uint64_t ordered_bits(double value) {
  if (std::isnan(value)) return 0;
  const auto bits = std::bit_cast<uint64_t>(value == 0 ? 0.0 : value);
  return (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
}

/// A float or double stands for the shortest decimal that reads back as its double. Promotion, as `<` does it, would
/// not be transitive. No two numbers of up to 15 digits share a double.
SortKey number_key(Term term, const Number& number) {
  const double value = number.to_double();
  const bool is_short = term.text().size() <= std::numeric_limits<double>::digits10 && std::abs(value) < 1e15;
  return {ordered_bits(value), kNumber, !number.is_exact() || is_short ? Tie::Nothing : Tie::CompareTerms};
}

std::weak_ordering break_number_tie(const Number& a, const Number& b) {
  const auto x = a.converted(Number::Type::Decimal);
  const auto y = b.converted(Number::Type::Decimal);
  if (x && y) return x->exact() <=> y->exact();
  // An infinity, against an exact number that is too large for a double.
  return a.to_double() > 0 ? y.has_value() <=> x.has_value() : x.has_value() <=> y.has_value();
}

std::weak_ordering compare_tags(std::string_view a, std::string_view b) {
  return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end(),
                                                [](char x, char y) { return (x | 32) <=> (y | 32); });
}

}  // namespace

SortKey sort_key(Term term) {
  if (!term.is_bound()) return {};
  if (term.type() <= TermType::LangString) return text_sort_key(term, 0);
  const Value value(term);
  if (const auto* number = value.as<Number>()) return number_key(term, *number);
  if (const auto* truth = value.as<bool>()) return {*truth ? 1U : 0U, kBoolean};
  if (const auto* duration = value.as<Duration>()) {
    return {ordered_bits(duration->nominal_seconds().to_double()), kDuration, Tie::CompareTerms};
  }
  if (const auto* moment = value.as<DateTime>()) {
    return {static_cast<uint64_t>(moment->seconds()) ^ kSignBit,
            static_cast<uint8_t>(kDateTime + static_cast<int>(moment->type)),
            moment->fraction.empty() ? Tie::Nothing : Tie::CompareTerms};
  }
  return text_sort_key(term, 0);
}

SortKey text_sort_key(Term term, size_t offset) {
  const std::string_view text = term.text().substr(offset, SortKey::kTextBytes + 1);
  std::array<unsigned char, sizeof(uint64_t)> bytes{};
  text.size() == bytes.size() ? std::memcpy(bytes.data(), text.data(), bytes.size())
                              : std::memcpy(bytes.data(), text.data(), text.size());
  // In the lowest byte, the size puts a text before those that extend it.
  const uint64_t prefix = (boost::endian::load_big_u64(bytes.data()) & ~uint64_t{0xFF}) | text.size();
  const Tie if_whole = term.type() <= TermType::String ? Tie::Nothing : Tie::CompareTerms;
  return {prefix,
          term.is_blank() ? kBlank
          : term.is_iri() ? kIri
                          : kText,
          text.size() > SortKey::kTextBytes ? Tie::ReadMoreText : if_whole};
}

std::weak_ordering break_tie(Term a, Term b) {
  if (a == b) return std::weak_ordering::equivalent;
  const Value x(a);
  const Value y(b);
  if (const auto* number = x.as<Number>()) return break_number_tie(*number, *y.as<Number>());
  if (const auto* moment = x.as<DateTime>()) return moment->fraction <=> y.as<DateTime>()->fraction;
  if (const auto* duration = x.as<Duration>())
    return duration->nominal_seconds() <=> y.as<Duration>()->nominal_seconds();
  if (x.as<bool>() != nullptr) return std::weak_ordering::equivalent;
  if (a.text() != b.text()) return a.text() <=> b.text();
  if (a.type() != b.type()) return a.type() <=> b.type();
  return a.type() == TermType::LangString ? compare_tags(a.language(), b.language()) : a.datatype() <=> b.datatype();
}

}  // namespace weft::sparql::eval
