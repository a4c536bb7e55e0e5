#include "execops/key_rounds.h"

#include <algorithm>

namespace weft::execops {

std::shared_ptr<const rdf::Batch> KeyRounds::next_keys(std::span<const rdf::Batch> rows) {
  if (whole_) return nullptr;
  first_of_round_ = asked_.size();
  for (const rdf::Batch& batch : rows) asked_.insert(batch);
  auto keys = std::make_shared<rdf::Batch>(asked_.rows().slice(first_of_round_, asked_.size()));
  if (keys->rows == 0) return keys;

  spent_ += static_cast<double>(keys->rows) * flow_.key_cost;
  const auto has_unbound = [](const rdf::Column& column) { return !std::ranges::all_of(column, &rdf::Term::is_bound); };
  whole_ = spent_ > flow_.whole_cost || std::ranges::any_of(keys->columns, has_unbound);
  spent_ += flow_.round_cost;
  if (!whole_) return keys;
  forget();
  return nullptr;
}

void KeyRounds::restart() {
  forget();
  spent_ = 0;
  whole_ = flow_.variables.empty();
}

void KeyRounds::keep_requested(rdf::Batch& batch) const {
  // A single round needs no sifting, and a SERVICE SILENT that failed binds no key.
  if (whole_ || flow_.single_round) return;
  const std::vector<uint32_t> numbers = asked_.find(batch);
  batch.keep_rows(rdf::rows_where(batch.rows, [&](uint32_t row) {
    return numbers[row] >= first_of_round_ && numbers[row] != rdf::RowSet::kAbsent;
  }));
}

}  // namespace weft::execops
