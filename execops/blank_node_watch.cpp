#include "execops/blank_node_watch.h"

#include <algorithm>

namespace weft::execops {

void BlankNodeWatch::check_reply(federation::Source& source, const rdf::Batch& rows) {
  for (const rdf::Column& column : rows.columns) {
    const auto node = std::ranges::find_if(column, &rdf::Term::is_blank);
    if (node == column.end()) continue;
    has_seen_any_ = true;
    // A batch comes from one reply, and each reply is a scope of its own.
    const std::string_view reply = node->text().substr(0, node->text().find('_'));
    const std::scoped_lock lock(mutex_);
    if (reply_of_.try_emplace(&source, reply).first->second != reply) throw BlankNodesSpread(source);
    return;
  }
}

void BlankNodeWatch::check_keys(federation::Source& source, const rdf::Batch& keys) {
  const auto is_its_own = [&](rdf::Term term) { return rdf::is_blank_of(term, source.config().blank_scope); };
  for (const rdf::Column& column : keys.columns) {
    if (std::ranges::any_of(column, is_its_own)) throw BlankNodesSpread(source);
  }
}

void BlankNodeWatch::reset() {
  const std::scoped_lock lock(mutex_);
  reply_of_.clear();
  has_seen_any_ = false;
}

}  // namespace weft::execops
