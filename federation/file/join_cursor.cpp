#include "federation/file/join_cursor.h"

#include <algorithm>

namespace weft::federation {
namespace {

constexpr size_t kMovesPerFill = 32768;

size_t share_start(size_t size, size_t index, size_t count) { return size * index / count; }

}  // namespace

JoinCursor::JoinCursor(const Dictionary& dictionary, const JoinPlan& plan, const Request& request, Share share)
    : dictionary_(dictionary),
      plan_(plan),
      distinct_(request.distinct),
      end_seed_(plan.seed_count),
      registers_(plan.initial_registers),
      unvisited_(plan.steps.size()) {
  if (plan.seed_count >= share.count || plan.steps.empty()) {
    next_seed_ = share_start(plan.seed_count, share.index, share.count);
    end_seed_ = share_start(plan.seed_count, share.index + 1, share.count);
  } else {
    first_step_share_ = share;
  }
  // Clearing the bits must not cost more than the join.
  const bool worth_bits = plan.work * 512 > static_cast<double>(dictionary.size());
  if (distinct_ && plan.outputs.size() == 1 && worth_bits) emitted_.resize(dictionary.size());
}

void JoinCursor::fill(rdf::Batch& batch, size_t rows) {
  for (size_t moves = 0; moves < kMovesPerFill && batch.rows < rows && !done(); ++moves) {
    if (depth_ == 0) {
      load_next_seed();
      descend(batch);
    } else if (unvisited_[depth_ - 1].empty()) {
      --depth_;
    } else if (bind_next_quad()) {
      descend(batch);
    }
  }
}

void JoinCursor::load_next_seed() {
  const size_t width = plan_.seed_registers.size();
  for (size_t i = 0; i < width; ++i) registers_[plan_.seed_registers[i]] = plan_.seeds[next_seed_ * width + i];
  ++next_seed_;
}

bool JoinCursor::bind_next_quad() {
  std::span<const IdQuad>& quads = unvisited_[depth_ - 1];
  const IdQuad& quad = quads.front();
  quads = quads.subspan(1);
  const JoinPlan::Step& step = plan_.steps[depth_ - 1];
  for (const JoinPlan::Binding write : step.writes) registers_[write.target] = quad[write.position];
  return std::ranges::all_of(step.checks,
                             [&](JoinPlan::Binding check) { return registers_[check.target] == quad[check.position]; });
}

void JoinCursor::descend(rdf::Batch& batch) {
  if (depth_ == plan_.output_depth && !emitted_.empty() && emitted_[registers_[plan_.outputs[0]]]) return;
  if (depth_ == plan_.steps.size()) return emit(batch, 1);
  std::span<const IdQuad> quads = plan_.matches(depth_, registers_);
  if (depth_ == 0 && first_step_share_.count > 1) {
    const auto [index, count] = first_step_share_;
    quads = quads.first(share_start(quads.size(), index + 1, count)).subspan(share_start(quads.size(), index, count));
  }
  if (quads.empty()) return;
  // The matches of a last step that binds nothing wanted need only be counted.
  const bool last = depth_ + 1 == plan_.steps.size();
  if (last && depth_ >= plan_.output_depth && plan_.steps[depth_].checks.empty()) return emit(batch, quads.size());
  unvisited_[depth_++] = quads;
}

void JoinCursor::emit(rdf::Batch& batch, size_t count) {
  for (size_t i = 0; i < plan_.outputs.size(); ++i)
    batch.columns[i].push_back(dictionary_[registers_[plan_.outputs[i]]]);
  if (distinct_) {
    depth_ = std::min(depth_, plan_.output_depth);  // Deeper steps could only repeat this row.
    if (!emitted_.empty()) emitted_[registers_[plan_.outputs[0]]] = true;
  } else if (count > 1 || !batch.counts.empty()) {
    batch.counts.resize(batch.rows, 1);
    batch.counts.push_back(count);
  }
  ++batch.rows;
}

}  // namespace weft::federation
