#include "mediator/export/quad_writer.h"

#include <utility>

#include "mediator/export/compression.h"

namespace weft::mediator {
namespace {

using federation::QuadText;
using federation::RepeatFilter;
using federation::Standing;

constexpr size_t kPieceBytes = size_t{512} << 10;
/// So that progress shows while most quads are dropped.
constexpr uint64_t kQuadsPerFlush = 100'000;
constexpr uint64_t kShardSeed = 1;

/// No spelling holds a tab. Language tags are equal in any case, so the key has lower case and the object follows it.
RepeatFilter::Record record_of(const QuadText& quad, std::string& key) {
  key.clear();
  for (const std::string_view term : {quad.subject, quad.predicate, quad.graph}) key.append(term) += '\t';
  key += quad.object;
  if (!quad.object.starts_with('"') || quad.object.ends_with('"') || quad.object.ends_with('>')) return {key};
  for (size_t i = key.rfind('@'); i < key.size(); ++i) {
    key[i] = static_cast<char>(std::tolower(static_cast<unsigned char>(key[i])));
  }
  return {key, key.ends_with(quad.object) ? "" : quad.object};
}

QuadText quad_of(RepeatFilter::Record record) {
  QuadText quad;
  for (std::string_view* term : {&quad.subject, &quad.predicate, &quad.graph}) {
    *term = record.key.substr(0, record.key.find('\t'));
    record.key.remove_prefix(term->size() + 1);
  }
  quad.object = record.rest.empty() ? record.key : record.rest;
  return quad;
}

}  // namespace

QuadWriter::QuadWriter(ExportTarget& target)
    : target_(target),
      groups_by_subject_(target.options.format == Format::Turtle || target.options.format == Format::TriG) {}

void QuadWriter::add(const QuadText& quad, Standing standing) {
  if (is_wanted(quad, standing)) write(quad);
  if (++read_ >= kQuadsPerFlush) flush();
}

void QuadWriter::add_record(RepeatFilter::Record record) { write(quad_of(record)); }

bool QuadWriter::is_wanted(const QuadText& quad, Standing standing) {
  const ExportOptions& options = target_.options;
  if (standing == Standing::Own || (standing == Standing::Unique && options.shards == 1)) return true;
  const RepeatFilter::Record record = record_of(quad, key_);
  if (options.shards > 1 &&
      RepeatFilter::hash(record.key, kShardSeed) % options.shards != options.shard % options.shards) {
    return false;
  }
  if (standing == Standing::Unique) return true;
  const std::scoped_lock lock(target_.repeats_mutex);
  return target_.repeats.admits(record);
}

inline void QuadWriter::append(std::initializer_list<std::string_view> pieces) {
  size_t needed = size_;
  for (const std::string_view piece : pieces) needed += piece.size();
  if (needed > text_.size()) text_.resize(2 * needed);
  char* end = text_.data() + std::exchange(size_, needed);
  for (const std::string_view piece : pieces) end = std::ranges::copy(piece, end).out;
}

void QuadWriter::write(const QuadText& quad) {
  const bool is_named = !quad.graph.empty();
  if (!groups_by_subject_) {
    append({quad.subject, " ", quad.predicate, " ", quad.object});
    is_named ? append({" ", quad.graph, " .\n"}) : append({" .\n"});
  } else if (quad.subject == subject_ && quad.graph == graph_) {
    append({" ;\n    ", quad.predicate, " ", quad.object});
  } else {
    end_subject();
    subject_ = quad.subject;
    graph_ = quad.graph;
    append({quad.graph, is_named ? " { " : "", quad.subject, " ", quad.predicate, " ", quad.object});
  }
  ++written_;
  if (size_ >= kPieceBytes) flush();
}

void QuadWriter::end_subject() {
  if (!subject_.empty()) append({graph_.empty() ? " .\n" : " }\n"});
  subject_.clear();
}

void QuadWriter::flush() {
  end_subject();
  const std::string_view text(text_.data(), std::exchange(size_, 0));
  const Compression compression = target_.options.compression;
  const std::string bytes = compression == Compression::None ? "" : compressed(text, compression);
  target_.counts.read += std::exchange(read_, 0);
  target_.counts.written += std::exchange(written_, 0);
  const std::scoped_lock lock(target_.output_mutex);
  target_.output(compression == Compression::None ? text : bytes);
}

}  // namespace weft::mediator
