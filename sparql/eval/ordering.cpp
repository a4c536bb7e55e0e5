#include "sparql/ordering.h"

#include <algorithm>
#include <tuple>

#include "sparql/eval/term_order.h"

namespace weft::sparql {
namespace {

using eval::SortKey;

struct Entry {
  uint64_t prefix = 0;
  uint32_t row = 0;
  uint8_t rank = 0;
  SortKey::Tie tie = SortKey::Tie::Nothing;
};

bool same_key(const Entry& a, const Entry& b) { return a.rank == b.rank && a.prefix == b.prefix; }

constexpr auto kInOrder = [](const Entry& a, const Entry& b) {
  return std::tie(a.rank, a.prefix, a.row) < std::tie(b.rank, b.prefix, b.row);
};

/// Sorts by the keys of the first column, and then each run of ties by more of its text or by the next column. So
/// comparisons touch only the entries, and a later column is read only where it matters.
class Sorter {
 public:
  Sorter(std::span<const SortColumn> columns, size_t rows, size_t limit)
      : columns_(columns), entries_(rows), limit_(std::min(limit, rows)) {
    for (uint32_t row = 0; row < rows; ++row) entries_[row].row = row;
  }

  rdf::Selection run() {
    schedule({entries_});
    while (!pending_.empty()) {
      const Run next = pending_.back();
      pending_.pop_back();
      sort(next);
    }
    rdf::Selection rows(limit_);
    std::ranges::transform(std::span(entries_).first(limit_), rows.begin(), &Entry::row);
    return rows;
  }

 private:
  /// Entries that tie on all earlier columns, and on the first `offset` bytes of this one.
  struct Run {
    std::span<Entry> entries;
    size_t column = 0, offset = 0;
  };

  rdf::Term term(const Run& run, const Entry& entry) const { return columns_[run.column].values[entry.row]; }
  size_t start_of(const Run& run) const { return run.entries.data() - entries_.data(); }

  void schedule(const Run& run) {
    if (run.entries.size() > 1 && run.column < columns_.size() && start_of(run) < limit_) pending_.push_back(run);
  }

  static void for_each_tie(std::span<Entry> entries, const auto& tie, const auto& visit) {
    for (auto first = entries.begin(); first != entries.end();) {
      const auto last =
          std::find_if_not(first + 1, entries.end(), [&](const Entry& entry) { return tie(*first, entry); });
      if (last - first > 1) visit(std::span(first, last));
      first = last;
    }
  }

  void sort(Run run) {
    if (run.offset > 0) run.offset += shared_bytes(run);
    read_keys(run);
    drop_past_limit(run);
    if (!std::ranges::is_sorted(run.entries, kInOrder)) std::ranges::sort(run.entries, kInOrder);
    for_each_tie(run.entries, same_key, [&](std::span<Entry> tied) { settle({tied, run.column, run.offset}); });
  }

  /// IRIs share long beginnings, which would take many rounds.
  size_t shared_bytes(const Run& run) const {
    std::string_view shared = term(run, run.entries.front()).text().substr(run.offset);
    for (const Entry& entry : run.entries) {
      if (shared.empty()) break;
      shared = {shared.begin(), std::ranges::mismatch(shared, term(run, entry).text().substr(run.offset)).in1};
    }
    return shared.size();
  }

  void read_keys(const Run& run) const {
    const uint64_t flip = columns_[run.column].descending ? ~uint64_t{0} : 0;
    for (Entry& entry : run.entries) {
      const SortKey key =
          run.offset == 0 ? eval::sort_key(term(run, entry)) : eval::text_sort_key(term(run, entry), run.offset);
      entry = {key.prefix ^ flip, entry.row, static_cast<uint8_t>(key.rank ^ flip), key.tie};
    }
  }

  /// Keeps the entries that are wanted, and those that tie with the last of them.
  void drop_past_limit(Run& run) const {
    const size_t wanted = limit_ - start_of(run);
    if (wanted >= run.entries.size()) return;
    const auto differs = [](const Entry& a, const Entry& b) { return !same_key(a, b); };
    if (std::ranges::adjacent_find(run.entries, differs) == run.entries.end()) return;
    const auto last = run.entries.begin() + static_cast<ptrdiff_t>(wanted - 1);
    std::ranges::nth_element(run.entries, last, kInOrder);
    run.entries = {run.entries.begin(), std::partition(last + 1, run.entries.end(),
                                                       [&](const Entry& entry) { return same_key(entry, *last); })};
  }

  void settle(const Run& run) {
    if (run.entries.front().tie == SortKey::Tie::ReadMoreText) {
      return schedule({run.entries, run.column, run.offset + SortKey::kTextBytes});
    }
    const auto next_column = [&](std::span<Entry> tied) { schedule({tied, run.column + 1}); };
    if (std::ranges::all_of(run.entries, [](const Entry& entry) { return entry.tie == SortKey::Tie::Nothing; })) {
      return next_column(run.entries);
    }
    const auto order = [&](const Entry& a, const Entry& b) { return eval::break_tie(term(run, a), term(run, b)); };
    const auto before = [&](const Entry& a, const Entry& b) {
      return std::is_lt(columns_[run.column].descending ? order(b, a) : order(a, b));
    };
    if (!std::ranges::is_sorted(run.entries, before)) std::ranges::stable_sort(run.entries, before);
    for_each_tie(
        run.entries, [&](const Entry& a, const Entry& b) { return std::is_eq(order(a, b)); }, next_column);
  }

  std::span<const SortColumn> columns_;
  std::vector<Entry> entries_;
  size_t limit_;
  std::vector<Run> pending_;
};

}  // namespace

rdf::Selection sorted_rows(std::span<const SortColumn> columns, size_t rows, size_t limit) {
  return Sorter(columns, rows, limit).run();
}

}  // namespace weft::sparql
