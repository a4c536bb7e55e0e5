#include "weft/results.h"

#include <algorithm>
#include <ostream>

#include "federation/suggestion.h"
#include "mediator/running_query.h"
#include "mediator/terms.h"
#include "mediator/writers.h"

namespace weft {

/// The reader's place in the answer.
class Results::Stream {
 public:
  explicit Stream(std::unique_ptr<mediator::RunningQuery> running) : query(std::move(running)) {}

  std::optional<rdf::Batch> take() {
    std::optional<rdf::Batch> taken = query->next();
    is_read = !taken;
    rows_read += taken ? taken->rows : 0;
    return taken;
  }

  /// If the query fails, the iterator is left at no row.
  void next_batch() {
    leave_batch();
    batch = take();
    if (batch) columns.emplace(*batch, query->columns());
  }

  /// What the iterator has not passed of its batch, or else the next.
  std::optional<rdf::Batch> take_unread() {
    if (!batch) return take();
    rdf::Batch rest = batch->slice(row, batch->rows - row);
    leave_batch();
    return rest;
  }

  void leave_batch() {
    columns.reset();
    batch.reset();
    row = 0;
  }

  std::unique_ptr<mediator::RunningQuery> query;
  std::optional<rdf::Batch> batch;
  std::optional<rdf::Columns> columns;
  size_t row = 0;
  uint64_t rows_read = 0;
  bool is_read = false;
};

Term Results::Row::operator[](size_t column) const {
  if (!stream_->columns) throw InputError("the iterator is at no row");
  if (column >= stream_->columns->size()) throw InputError("the answer has no column " + std::to_string(column));
  return mediator::public_term(stream_->columns->at(stream_->row, column));
}

Term Results::Row::operator[](std::string_view variable) const {
  const std::vector<std::string>& variables = stream_->query->columns();
  const auto found = std::ranges::find(variables, variable);
  if (found != variables.end()) return (*this)[found - variables.begin()];
  const std::vector<std::string_view> known(variables.begin(), variables.end());
  throw InputError(federation::unknown_name("variable", variable, known));
}

Results::Iterator& Results::Iterator::operator++() {
  Stream& stream = *row_.stream_;
  if (!stream.batch || ++stream.row == stream.batch->rows) stream.next_batch();
  return *this;
}

bool Results::Iterator::operator==(std::default_sentinel_t /*end*/) const { return !row_.stream_->batch; }

Results::Results(std::unique_ptr<mediator::RunningQuery> query) : stream_(std::make_unique<Stream>(std::move(query))) {}
Results::Results(Results&&) noexcept = default;
Results& Results::operator=(Results&&) noexcept = default;
Results::~Results() = default;

Results::Form Results::form() const { return mediator::form_of(stream_->query->query()); }

const std::vector<std::string>& Results::variables() const { return stream_->query->columns(); }

Results::Iterator Results::begin() {
  if (!stream_->batch) stream_->next_batch();
  return Iterator(Row(*stream_));
}

void Results::push_to(const std::function<bool(const Row&)>& sink) {
  for (const Row& row : *this) {
    if (!sink(row)) return cancel();
  }
}

bool Results::boolean() {
  if (form() != Form::Boolean) throw InputError("only an ASK query has a boolean answer");
  while (!stream_->is_read) stream_->take();
  return stream_->rows_read > 0;
}

void Results::write(Format format, const std::function<void(std::string_view)>& output) {
  constexpr size_t kPieceBytes = size_t{64} << 10;
  // Rows wait this long for more, so that a quick answer goes out in one piece.
  constexpr std::chrono::milliseconds kPatience{10};
  mediator::RunningQuery& query = *stream_->query;
  const auto writer = mediator::make_writer(format, form(), {variables(), query.query().prefixes});
  std::string piece;
  if (form() == Form::Boolean) {
    writer->boolean(piece, boolean());
    return output(piece);
  }
  writer->begin(piece);
  std::optional<async::Clock::time_point> due;
  while (const std::optional<rdf::Batch> batch = stream_->take_unread()) {
    writer->write(piece, *batch);
    if (!due) due = async::Clock::now() + kPatience;
    if (piece.empty() || (piece.size() < kPieceBytes && query.is_ready_by(*due))) continue;
    output(piece);
    piece.clear();
    due.reset();
  }
  writer->end(piece);
  output(piece);
}

void Results::write(Format format, std::ostream& output) {
  write(format, [&](std::string_view piece) {
    if (!output.write(piece.data(), std::ssize(piece)).flush()) throw Error("the answer could not be written");
  });
}

bool Results::is_read() const { return stream_->is_read; }
uint64_t Results::rows_read() const { return stream_->rows_read; }
bool Results::has_timed_out() const { return stream_->query->has_timed_out(); }
void Results::cancel() { stream_->query->cancel(); }
Statistics Results::statistics() const { return stream_->query->statistics(); }
std::vector<std::string> Results::warnings() const { return stream_->query->execution().warnings(); }
std::vector<std::string> Results::missing_sources() const { return stream_->query->execution().missing_sources(); }

}  // namespace weft
