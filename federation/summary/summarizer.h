#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <mutex>

#include "federation/summary/summary.h"

namespace weft::federation {

/// Makes a summary of the triples that it is given, as the columns s, p and o. It holds little, however many they are.
class Summarizer final : public Sink {
 public:
  async::Task<> push(rdf::Batch batch) override;
  /// Fills in the predicates.
  void finish(Summary& summary) const;

 private:
  /// The values at one end of one predicate.
  class End {
   public:
    void add(rdf::Term term);
    double distinct() const { return static_cast<double>(sample_.size()) * (uint64_t{1} << dropped_bits_); }
    ValueSet values() const { return values_.values(); }

   private:
    ValueCollector values_;
    /// The hashes that begin with `dropped_bits_` zeros.
    boost::unordered_flat_set<uint32_t> sample_;
    int dropped_bits_ = 0;
  };
  struct Predicate {
    double rows = 0;
    End subjects, objects;
  };

  std::mutex mutex_;
  std::map<std::string, Predicate, std::less<>> predicates_;
};

}  // namespace weft::federation
