#include "sparql/ordering.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <tuple>

#include "rdf/row_set.h"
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

/// As one number, which compares without a branch.
rdf::Count packed(uint8_t rank, uint64_t prefix, uint32_t row) {
  return ((rdf::Count{rank} << 64 | prefix) << 32) | row;
}

constexpr auto kInOrder = [](const Entry& a, const Entry& b) {
  return packed(a.rank, a.prefix, a.row) < packed(b.rank, b.prefix, b.row);
};

constexpr size_t kPrefetchDistance = 16;

/// Sorts by the keys of the first column, and then each run of ties by more of its text or by the next column. So
/// comparisons touch only the entries, and a later column is read only where it matters.
class KeySort {
 public:
  KeySort(std::span<const SortColumn> columns, size_t rows, size_t limit)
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
    if (!std::ranges::is_sorted(run.entries, kInOrder))
      boost::sort::pdqsort_branchless(run.entries.begin(), run.entries.end(), kInOrder);
    for_each_tie(run.entries, same_key, [&](std::span<Entry> tied) { settle({tied, run.column, run.offset}); });
  }

  /// IRIs share long beginnings, which would take many rounds.
  size_t shared_bytes(const Run& run) const {
    std::string_view shared = term(run, run.entries.front()).text().substr(run.offset);
    for (const Entry& entry : run.entries) {
      if (shared.empty()) break;
      const std::string_view text = term(run, entry).text().substr(run.offset);
      if (!text.starts_with(shared)) shared = {shared.begin(), std::ranges::mismatch(shared, text).in1};
    }
    return shared.size();
  }

  void read_keys(const Run& run) const {
    const uint64_t flip = columns_[run.column].descending ? ~uint64_t{0} : 0;
    for (size_t i = 0; i < run.entries.size(); ++i) {
      if (i + kPrefetchDistance < run.entries.size()) rdf::prefetch_text(term(run, run.entries[i + kPrefetchDistance]));
      Entry& entry = run.entries[i];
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
  return KeySort(columns, rows, limit).run();
}

std::weak_ordering compare_in_order(rdf::Term a, rdf::Term b) {
  if (a == b) return std::weak_ordering::equivalent;
  if (a.type() == b.type() && a.type() <= rdf::TermType::String) return a.text() <=> b.text();
  const SortKey x = eval::sort_key(a);
  const SortKey y = eval::sort_key(b);
  const std::weak_ordering order = std::tie(x.rank, x.prefix) <=> std::tie(y.rank, y.prefix);
  const bool is_settled = std::is_neq(order) || (x.tie == SortKey::Tie::Nothing && y.tie == SortKey::Tie::Nothing);
  return is_settled ? order : eval::break_tie(a, b);
}

Boundaries::Boundaries(std::vector<SortColumn> columns, size_t rows) : columns_(std::move(columns)), ties_(rows) {
  const std::span<const rdf::Term> terms = columns_[0].values.first(rows);
  const auto is_like_first = [&](rdf::Term term) { return term.type() == terms[0].type(); };
  if (rows > 0 && terms[0].type() <= rdf::TermType::String && std::ranges::all_of(terms, is_like_first)) {
    const std::string_view first = terms.front().text();
    shared_text_ = {first.begin(), std::ranges::mismatch(first, terms.back().text()).in1};
  }
  for (const rdf::Term term : terms) keys_.push_back(key_of(term));
  for (size_t first = 0, last = 0; first < rows; first = last) {
    while (last < rows && std::is_eq(compare(first, columns_, last))) ++last;
    for (size_t tied = first; tied < last; ++tied) ties_[tied] = {first, last};
  }
}

rdf::Count Boundaries::key_of(rdf::Term term) const {
  const SortKey key = shared_text_.empty() ? eval::sort_key(term) : eval::text_sort_key(term, shared_text_.size());
  return columns_[0].descending ? ~packed(key.rank, key.prefix, 0) : packed(key.rank, key.prefix, 0);
}

std::weak_ordering Boundaries::compare(size_t boundary, std::span<const SortColumn> columns, size_t row) const {
  for (size_t i = 0; i < columns.size(); ++i) {
    const std::weak_ordering order = compare_in_order(columns_[i].values[boundary], columns[i].values[row]);
    if (std::is_neq(order))
      return std::is_lt(order) != columns_[i].descending ? std::weak_ordering::less : std::weak_ordering::greater;
  }
  return std::weak_ordering::equivalent;
}

Boundaries::Place Boundaries::place(std::span<const SortColumn> columns, size_t row) const {
  size_t first = 0;
  size_t last = keys_.size();
  const rdf::Term term = columns[0].values[row];
  if (last > 0 && (shared_text_.empty() ||
                   (term.type() == columns_[0].values[0].type() && term.text().starts_with(shared_text_)))) {
    const rdf::Count key = key_of(term);
    // Without branches, which would guess wrong half of the time.
    for (size_t size = last; size > 1; size -= size / 2)
      first += static_cast<size_t>(keys_[first + size / 2 - 1] < key) * (size / 2);
    first += static_cast<size_t>(keys_[first] < key);
    if (first == last || keys_[first] != key) return {first, first};
    last = std::upper_bound(keys_.begin() + static_cast<ptrdiff_t>(first), keys_.end(), key) - keys_.begin();
  }
  while (first < last) {
    const size_t middle = (first + last) / 2;
    const std::weak_ordering order = compare(middle, columns, row);
    if (std::is_eq(order)) return ties_[middle];
    std::is_lt(order) ? first = middle + 1 : last = middle;
  }
  return {first, first};
}

}  // namespace weft::sparql
