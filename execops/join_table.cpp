#include "execops/join_table.h"

#include <algorithm>

#include "rdf/row_set.h"

namespace weft::execops {
namespace {

using rdf::Selection;
using sparql::JoinKind;

constexpr size_t kIndexBytesPerRow = 32;
// Left rows that give more batches of pairs than this have a heavy key.
constexpr size_t kUsualBatchesOfPairs = 8;

struct MaskedRows {
  std::vector<bool> mask;
  Selection rows;
};

/// The batch's rows, grouped by which of the variables they bind.
std::vector<MaskedRows> group_by_bound(const Batch& batch, const std::vector<Variable>& variables) {
  std::vector<MaskedRows> groups(1);
  groups[0].rows = rdf::all_rows(batch.rows);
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

JoinProgram::JoinProgram(sparql::JoinSemantics meaning, federation::Partitioning partitioning,
                         const Execution& execution)
    : semantics(std::move(meaning)), scheme(std::move(partitioning)), batch_rows(execution.settings().batch_rows) {
  if (semantics.gives_pairs()) pair_variables = semantics.output;
  if (!semantics.condition) return;
  condition.emplace(semantics.condition, execution.environment());
  pair_variables |= semantics.condition->variables;
}

Batch JoinProgram::rest_of(Batch left, const Matched& matched) const {
  if (semantics.kind == JoinKind::Inner) return {};
  left.keep_columns(semantics.output.list());
  if (semantics.kind == JoinKind::Mark) {
    rdf::Column marks(left.rows);
    for (size_t row = 0; row < left.rows; ++row) marks[row] = rdf::Term::boolean(matched[row]);
    left.set(semantics.mark, std::move(marks));
    return left;
  }
  const Selection unmatched = rdf::rows_where(left.rows, [&](uint32_t row) { return !matched[row]; });
  if (unmatched.empty()) return {};
  return unmatched.size() == left.rows ? std::move(left) : left.take(unmatched);
}

void JoinTable::add(Batch batch) {
  reservation_.grow(batch.bytes() + batch.rows * kIndexBytesPerRow);
  for (Batch& piece : RowStore::pieces_of(std::move(batch), workspace_.memory())) {
    std::vector<MaskedRows> groups = group_by_bound(piece, program_.semantics.shared);
    const std::scoped_lock lock(mutex_);
    const uint32_t first = rows_.add(std::move(piece));
    for (MaskedRows& group : groups) {
      if (first % RowStore::kChunkRows > 0) {
        for (uint32_t& row : group.rows) row += first % RowStore::kChunkRows;
      }
      Part& part = parts_[group.mask];
      part.rows += group.rows.size();
      part.pieces.push_back({first >> RowStore::kRowBits, std::move(group.rows)});
    }
  }
}

void JoinTable::clear() {
  rows_ = {};
  parts_.clear();
  reservation_.resize(0);
}

JoinIndex& JoinTable::index_on(const Mask& mask, Part& part) {
  if (const auto known = part.indexes.find(mask); known != part.indexes.end()) return known->second;
  std::vector<Variable> compared;
  for (size_t i = 0; i < mask.size(); ++i) {
    if (mask[i]) compared.push_back(program_.semantics.shared[i]);
  }
  const federation::Partitioning& scheme = program_.scheme;
  const bool is_partitioned =
      scheme.is_parallel && !compared.empty() && (!scheme.broadcasts || part.rows >= federation::kBroadcastRows);
  workspace_.note_choice(is_partitioned ? "hash partitions" : "broadcast");
  return part.indexes.try_emplace(mask, std::move(compared), is_partitioned, part.rows).first->second;
}

Task<> JoinTable::prepare(async::Context context) {
  for (auto& entry : parts_)
    co_await index_on(entry.first, entry.second).catch_up_in_parallel(rows_, entry.second.pieces, context);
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
      bool overlaps = false;
      for (size_t i = 0; i < both.size(); ++i) {
        both[i] = both[i] && group.mask[i];
        overlaps |= both[i] && !is_substituted(semantics.shared[i], group.mask);
      }
      if (semantics.kind == JoinKind::Minus && !overlaps) continue;
      JoinIndex& index = index_on(both, part);
      index.catch_up(rows_, part.pieces);
      passes.push_back({group.rows, &index});
    }
  }
  return passes;
}

Batch JoinTable::combine(const Batch& left, const Pairs& pairs) const {
  Batch both{.rows = pairs.lefts.size(), .owners = left.owners};
  both.owners.push_back(rows_.owner());
  size_t hint = 0;
  for (const Variable& variable : program_.pair_variables) {
    const rdf::Column* from_left = left.find(variable, hint);
    const RowStore::Cells* from_right = rows_.find(variable);
    if (from_left == nullptr && from_right == nullptr) continue;
    rdf::Column column = from_left == nullptr ? from_right->gather(pairs.rights) : rdf::Column(both.rows);
    for (size_t i = 0; i < both.rows && from_left != nullptr; ++i) {
      column[i] = (*from_left)[pairs.lefts[i]];
      if (from_right != nullptr && !column[i].is_bound()) column[i] = (*from_right)[pairs.rights[i]];
    }
    both.variables.push_back(variable);
    both.columns.push_back(std::move(column));
  }
  if (!left.counts.empty() || rows_.has_counts()) {
    both.counts.resize(both.rows);
    for (size_t i = 0; i < both.rows; ++i)
      both.counts[i] = rdf::multiply_counts(left.count(pairs.lefts[i]), rows_.count(pairs.rights[i]));
  }
  return both;
}

Batch JoinTable::complete(Pairs pairs, const PairCursor& cursor, const Batch& left, Matched& matched) const {
  cursor.verify(pairs);
  Batch both = combine(left, pairs);
  if (program_.condition && both.rows > 0) {
    const Selection passed = program_.condition->select(both);
    for (const uint32_t pair : passed) matched[pairs.lefts[pair]].store(true, std::memory_order_relaxed);
    both.keep_columns(program_.semantics.output.list());
    both.keep_rows(passed);
  } else if (program_.semantics.kind != JoinKind::Inner) {
    for (const uint32_t row : pairs.lefts) matched[row].store(true, std::memory_order_relaxed);
  }
  return both;
}

Task<Batch> JoinTable::match(const Batch& left, Matched& matched, Sink& sink, const async::Context& context) {
  if (left.rows == 0) co_return Batch();
  const bool gives_pairs = program_.semantics.gives_pairs();
  const bool may_share_out =
      gives_pairs && program_.scheme.splits_heavy_keys && context.runtime->workers().threads() > 1;
  const size_t most_of_each = gives_pairs || program_.condition ? program_.batch_rows : 1;
  const Matched* settled = gives_pairs ? nullptr : &matched;
  const std::vector<Pass> passes = passes_for(left);
  for (const Pass& pass : passes) {
    PairCursor cursor(left, pass.left_rows, rows_, *pass.index);
    Pairs pairs = cursor.next(program_.batch_rows, most_of_each, settled);
    for (size_t batches = 0; !pairs.lefts.empty(); ++batches) {
      context.throw_if_stopped();
      // One at a time, or the tasks would multiply along a chain of joins.
      if (may_share_out && batches >= kUsualBatchesOfPairs && !is_sharing_out_.exchange(true)) {
        co_await share_out(cursor, left, matched, sink, context);
        is_sharing_out_ = false;
      }
      Batch rows = complete(std::move(pairs), cursor, left, matched);
      pairs = cursor.next(program_.batch_rows, most_of_each, settled);
      if (!gives_pairs || rows.rows == 0) continue;
      if (pairs.lefts.empty() && &pass == &passes.back()) co_return rows;
      co_await sink.push(std::move(rows));
    }
  }
  co_return Batch();
}

Task<> JoinTable::share_out(PairCursor& cursor, const Batch& left, Matched& matched, Sink& sink,
                            const async::Context& context) {
  workspace_.note_choice("heavy keys split");
  std::mutex mutex;
  const size_t lanes = context.runtime->workers().threads();
  co_await async::for_each(context, lanes, lanes, [&](size_t, async::Context lane) -> Task<> {
    while (true) {
      lane.throw_if_stopped();
      std::unique_lock lock(mutex);
      Pairs pairs = cursor.next(program_.batch_rows, program_.batch_rows, nullptr);
      lock.unlock();
      if (pairs.lefts.empty()) co_return;
      Batch rows = complete(std::move(pairs), cursor, left, matched);
      if (rows.rows > 0) co_await sink.push(std::move(rows));
    }
  });
}

// A push runs all later steps of a chain. The left rows go before the last one, or each step would hold a batch.
Task<> JoinTable::probe(Batch left, Sink& sink, const async::Context& context) {
  Matched matched(left.rows);
  Batch last = co_await match(left, matched, sink, context);
  Batch rest = program_.rest_of(std::move(left), matched);
  if (last.rows > 0) co_await sink.push(std::move(last));
  if (rest.rows > 0) co_await sink.push(std::move(rest));
}

}  // namespace weft::execops
