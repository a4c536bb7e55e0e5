#include "execops/join_table.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace weft::execops {
namespace {

using rdf::Selection;
using sparql::JoinKind;

constexpr uint32_t kNone = UINT32_MAX;
constexpr size_t kIndexBytesPerRow = 20;

struct MaskedRows {
  std::vector<bool> mask;
  Selection rows;
};

/// The batch's rows, grouped by which of the variables they bind.
std::vector<MaskedRows> group_by_bound(const Batch& batch, const std::vector<Variable>& variables) {
  std::vector<MaskedRows> groups(1);
  groups[0].rows.resize(batch.rows);
  std::iota(groups[0].rows.begin(), groups[0].rows.end(), 0);
  const rdf::Columns columns(batch, variables);
  for (size_t column = 0; column < columns.size(); ++column) {
    const auto is_bound = [&](uint32_t row) { return columns.at(row, column).is_bound(); };
    for (size_t i = groups.size(); i-- > 0;) {
      Selection& rows = groups[i].rows;
      const bool first_is_bound = is_bound(rows.front());
      const auto is_like_first = [&](uint32_t row) { return is_bound(row) == first_is_bound; };
      groups[i].mask.push_back(first_is_bound);
      if (std::ranges::all_of(rows, is_like_first)) continue;
      const auto others = std::stable_partition(rows.begin(), rows.end(), is_like_first);
      MaskedRows split{groups[i].mask, {others, rows.end()}};
      split.mask.back().flip();
      rows.erase(others, rows.end());
      groups.push_back(std::move(split));
    }
  }
  return groups;
}

}  // namespace

JoinProgram::JoinProgram(sparql::JoinSemantics meaning, const sparql::Environment& environment)
    : semantics(std::move(meaning)) {
  if (semantics.kind == JoinKind::Inner || semantics.kind == JoinKind::Left) pair_variables = semantics.output;
  if (!semantics.condition) return;
  condition.emplace(semantics.condition, environment);
  pair_variables |= semantics.condition->variables;
}

/// Chains the rows of one part that hash alike on some variables.
class JoinTable::Index {
 public:
  struct Entry {
    uint32_t hash, row, next;
  };

  explicit Index(std::vector<Variable> variables) : variables_(std::move(variables)) {}

  void catch_up(const Batch& table, const Selection& rows) {
    if (entries_.size() == rows.size()) return;
    size_t linked = entries_.size();
    const rdf::Columns columns(table, variables_);
    for (size_t i = linked; i < rows.size(); ++i) entries_.push_back({columns.hash(rows[i]), rows[i], kNone});
    if (entries_.size() > heads_.size()) {
      heads_.assign(std::bit_ceil(2 * entries_.size()), kNone);
      linked = 0;
    }
    // Backwards, so that a chain lists its rows in the order in which they came.
    for (size_t i = entries_.size(); i-- > linked;) {
      entries_[i].next = std::exchange(heads_[entries_[i].hash & (heads_.size() - 1)], static_cast<uint32_t>(i));
    }
  }

  const std::vector<Variable>& variables() const { return variables_; }
  const uint32_t& head(uint32_t hash) const { return heads_[hash & (heads_.size() - 1)]; }
  const Entry& entry(uint32_t place) const { return entries_[place]; }

 private:
  std::vector<Variable> variables_;
  std::vector<uint32_t> heads_;
  std::vector<Entry> entries_;
};

/// Lists the matching pairs of one pass, and remembers where it stopped.
class JoinTable::Cursor {
 public:
  Cursor(const Pass& pass, const Batch& left, const Batch& right)
      : pass_(pass), left_(left, pass.index->variables()), right_(right, pass.index->variables()) {
    hashes_.reserve(pass.left_rows.size());
    for (const uint32_t row : pass.left_rows) {
      hashes_.push_back(left_.hash(row));
      __builtin_prefetch(&pass.index->head(hashes_.back()));
    }
    chains_.reserve(hashes_.size());
    for (const uint32_t hash : hashes_) {
      chains_.push_back(pass.index->head(hash));
      if (chains_.back() != kNone) __builtin_prefetch(&pass.index->entry(chains_.back()));
    }
  }

  /// False when no pair is left. It skips the left rows that are `settled`, and all but a first match if `one_each`.
  bool next(size_t most, const std::vector<char>* settled, bool one_each, Selection& lefts, Selection& rights) {
    lefts.clear();
    rights.clear();
    for (; place_ < chains_.size(); ++place_) {
      const uint32_t row = pass_.left_rows[place_];
      if (settled != nullptr && (*settled)[row] != 0) continue;
      for (uint32_t& chain = chains_[place_]; chain != kNone;) {
        if (lefts.size() == most) return true;
        const Index::Entry& entry = pass_.index->entry(chain);
        chain = entry.next;
        if (entry.hash != hashes_[place_] || !left_.equals(row, right_, entry.row)) continue;
        lefts.push_back(row);
        rights.push_back(entry.row);
        if (one_each) break;
      }
    }
    return !lefts.empty();
  }

 private:
  const Pass& pass_;
  rdf::Columns left_, right_;
  std::vector<uint32_t> hashes_, chains_;
  size_t place_ = 0;
};

JoinTable::JoinTable(const JoinProgram& program, MemoryAccount& memory, size_t batch_rows)
    : program_(program), batch_rows_(batch_rows), owners_(std::make_shared<Batch>()), reservation_(memory, "a join") {}

JoinTable::~JoinTable() = default;

void JoinTable::add(Batch batch) {
  if (batch.rows == 0) return;
  const std::vector<MaskedRows> groups = group_by_bound(batch, program_.semantics.shared);
  const size_t bytes = batch.bytes() + batch.rows * kIndexBytesPerRow;
  const std::scoped_lock lock(mutex_);
  reservation_.grow(bytes);
  if (rows_.rows + batch.rows >= kNone) throw Error("a join holds more rows than the limit of 2^32");
  for (const MaskedRows& group : groups) {
    Selection& rows = parts_[group.mask].rows;
    for (const uint32_t row : group.rows) rows.push_back(static_cast<uint32_t>(rows_.rows) + row);
  }
  owners_->keep_alive(batch);
  batch.owners.clear();
  rows_.append(std::move(batch));
}

void JoinTable::clear() {
  rows_ = {};
  owners_ = std::make_shared<Batch>();
  parts_.clear();
  reservation_.resize(0);
}

std::vector<JoinTable::Pass> JoinTable::passes_for(const Batch& left) {
  const sparql::JoinSemantics& semantics = program_.semantics;
  std::vector<Variable> watched = semantics.shared;
  for (const auto& substituted : semantics.substituted) watched.push_back(substituted.witness);
  const auto is_substituted = [&](const Variable& variable, const Mask& mask) {
    const auto found =
        std::ranges::find(semantics.substituted, variable, &sparql::JoinSemantics::Substituted::variable);
    return found != semantics.substituted.end() &&
           mask[semantics.shared.size() + (found - semantics.substituted.begin())];
  };

  std::vector<Pass> passes;
  for (const MaskedRows& group : group_by_bound(left, watched)) {
    const std::scoped_lock lock(mutex_);
    for (auto& [right_mask, part] : parts_) {
      Mask both = right_mask;
      std::vector<Variable> compared;
      bool overlaps = false;
      for (size_t i = 0; i < both.size(); ++i) {
        both[i] = both[i] && group.mask[i];
        if (both[i]) compared.push_back(semantics.shared[i]);
        overlaps |= both[i] && !is_substituted(semantics.shared[i], group.mask);
      }
      if (semantics.kind == JoinKind::Minus && !overlaps) continue;
      std::unique_ptr<Index>& index = part.indexes[both];
      if (!index) index = std::make_unique<Index>(std::move(compared));
      index->catch_up(rows_, part.rows);
      passes.push_back({group.rows, index.get()});
    }
  }
  return passes;
}

Batch JoinTable::combine(const Batch& left, const Selection& left_rows, const Selection& right_rows) const {
  Batch pairs{.rows = left_rows.size(), .owners = left.owners};
  pairs.owners.push_back(owners_);
  size_t hint = 0;
  for (const Variable& variable : program_.pair_variables) {
    const rdf::Column* from_left = left.find(variable, hint);
    const rdf::Column* from_right = rows_.find(variable);
    if (from_left == nullptr && from_right == nullptr) continue;
    rdf::Column column(pairs.rows);
    for (size_t i = 0; i < pairs.rows; ++i) {
      if (from_left != nullptr) column[i] = (*from_left)[left_rows[i]];
      if (from_right != nullptr && !column[i].is_bound()) column[i] = (*from_right)[right_rows[i]];
    }
    pairs.variables.push_back(variable);
    pairs.columns.push_back(std::move(column));
  }
  if (!left.counts.empty() || !rows_.counts.empty()) {
    pairs.counts.resize(pairs.rows);
    for (size_t i = 0; i < pairs.rows; ++i) {
      pairs.counts[i] = rdf::multiply_counts(left.count(left_rows[i]), rows_.count(right_rows[i]));
    }
  }
  return pairs;
}

Task<> JoinTable::probe(Batch left, Sink& sink, const async::Context& context) {
  if (left.rows == 0) co_return;
  const sparql::JoinSemantics& semantics = program_.semantics;
  const bool gives_pairs = semantics.kind == JoinKind::Inner || semantics.kind == JoinKind::Left;
  std::vector<char> matched(left.rows);
  Selection lefts;
  Selection rights;
  const std::vector<Pass> passes = passes_for(left);
  for (const Pass& pass : passes) {
    Cursor cursor(pass, left, rows_);
    while (cursor.next(batch_rows_, gives_pairs ? nullptr : &matched, !gives_pairs && !program_.condition, lefts,
                       rights)) {
      context.throw_if_stopped();
      Batch pairs = combine(left, lefts, rights);
      if (program_.condition) {
        const Selection passed = program_.condition->select(pairs);
        for (const uint32_t pair : passed) matched[lefts[pair]] = 1;
        pairs.keep_columns(semantics.output.list());
        pairs.keep_rows(passed);
      } else {
        for (const uint32_t row : lefts) matched[row] = 1;
      }
      if (gives_pairs) co_await sink.push(std::move(pairs));
    }
  }

  if (semantics.kind == JoinKind::Inner) co_return;
  left.keep_columns(semantics.output.list());
  if (semantics.kind == JoinKind::Mark) {
    rdf::Column marks(left.rows);
    for (size_t row = 0; row < left.rows; ++row) marks[row] = rdf::Term::boolean(matched[row] != 0);
    left.set(semantics.mark, std::move(marks));
  } else {
    left.keep_rows(rdf::rows_where(left.rows, [&](uint32_t row) { return matched[row] == 0; }));
  }
  co_await sink.push(std::move(left));
}

}  // namespace weft::execops
