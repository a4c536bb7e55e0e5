#include "federation/endpoint/request_form.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "federation/endpoint/pushdown.h"
#include "sparql/ordering.h"

namespace weft::federation {

using namespace sparql;

namespace {

constexpr double kLargeRows = 5000;
const Variable kCount = "#count";

PatternPtr in_any_graph(TriplePattern triple, const Variable& graph) {
  PatternPtr in_default_graph = make_pattern(Bgp{{triple}});
  if (triple.graph) return in_default_graph;
  triple.graph = Slot(graph);
  return make_pattern(Union{{in_default_graph, make_pattern(Bgp{{triple}})}});
}

/// The rows that can match at all: no endpoint can be asked for a blank node, and no literal is a subject.
rdf::Batch possible_keys(const rdf::Batch& keys, const VariableSet& resources) {
  std::vector<bool> impossible(keys.rows);
  for (size_t i = 0; i < keys.columns.size(); ++i) {
    const bool is_resource = resources.contains(keys.variables[i]);
    for (size_t row = 0; row < keys.rows; ++row) {
      const rdf::Term term = keys.columns[i][row];
      if (term.is_blank() || (is_resource && term.is_literal())) impossible[row] = true;
    }
  }
  return keys.take(rdf::rows_where(keys.rows, [&](uint32_t row) { return !impossible[row]; }));
}

/// What the terms are sent as to an engine that does not match terms: strings in both their spellings.
rdf::Batch spellings_of(const rdf::Batch& terms) {
  rdf::Batch spellings = terms;
  rdf::Arena& arena = spellings.new_arena();
  rdf::Column& column = spellings.columns[0];
  for (const rdf::Term term : terms.columns[0]) {
    if (term.type() == rdf::TermType::String) column.push_back(arena.spelled_out(term.text(), term.datatype()));
  }
  // Given a single term, Virtuoso returns that in place of the value that it matched.
  if (column.size() == 1) column.push_back(rdf::Term::iri("urn:weft:nothing"));
  spellings.rows = column.size();
  return spellings;
}

/// Whether each IN of the filter is the first list for its variable. It adds those to `listed`.
bool adds_first_lists(const Expr& filter, VariableSet& listed) {
  const auto* call = filter.as<Call>();
  if (call == nullptr) return true;
  if (call->function != Function::In)
    return std::ranges::all_of(call->arguments, [&](const ExprPtr& part) { return adds_first_lists(*part, listed); });
  return !std::exchange(listed, listed | filter.variables).intersects(filter.variables);
}

}  // namespace

RequestForm::RequestForm(const Request& request, const Profile& profile, const SourceConfig& config,
                         const Narrowing& narrowing)
    : profile_(profile),
      wanted_(request.variables),
      select_{request.pattern, request.variables, request.distinct, request.limit},
      has_listed_graphs_(config.url.find("named-graph-uri=") != std::string::npos) {
  const auto* bgp = request.pattern->as<Bgp>();
  const Bgp* required = before_optional_values(*request.pattern);
  select_.is_plain = required != nullptr;
  VariableSet resources = required != nullptr ? resource_variables(*required) : VariableSet();
  if (request.keys) choose_keys(*request.keys, resources);
  if (bgp != nullptr) rewrite_triples(*bgp, config.union_default_graph);
  choose_filter(request, narrowing, resources);

  if (bgp != nullptr) {
    if (keys_ && std::ranges::none_of(keys_->columns[0], &rdf::Term::is_literal)) resources.insert(keys_->variables[0]);
    const bool may_repeat = (config.union_default_graph || profile.repeats_triples) && !narrowing.has_no_repeats;
    choose_merging(request, resources | narrowing.iris, may_repeat || !constants_.empty());
  } else if (!profile.matches_terms) {
    select_.distinct = false;
    if (request.distinct) select_.limit.reset();
    removes_duplicates_ = required != nullptr;
    if (removes_duplicates_) select_.variables = request.pattern->possible.list();
  }
  if (profile.invents_empty_rows || bgp != nullptr)
    certain_ = select_.pattern->certain & VariableSet(select_.variables);
  if (bgp == nullptr || keys_ || counts_) return;
  if (!filter_ && !select_.distinct && bgp->triples.size() == 1) select_.counted_rows = request.expected_rows;
  is_large_ = !select_.limit && !select_.variables.empty() && request.expected_rows >= kLargeRows;
}

void RequestForm::choose_filter(const Request& request, const Narrowing& narrowing, const VariableSet& resources) {
  VariableSet listed = has_listed_graphs_ ? graph_variables_ : VariableSet();
  if (keys_) listed |= VariableSet(keys_->variables);
  std::vector<ExprPtr> filters = conjuncts(narrowing.condition);
  for (const ExprPtr& filter : request.filters) {
    // An engine with its own idea of expressions fails a query that compares a subject with a number.
    const bool may_test_resource = !select_.is_plain || resources.intersects(filter->variables);
    ExprPtr sent = filter_for_engine(profile_, filter, may_test_resource);
    if (sent && (profile_.intersects_lists || adds_first_lists(*sent, listed))) filters.push_back(std::move(sent));
  }
  filter_ = conjunction(std::move(filters));
}

void RequestForm::choose_merging(const Request& request, const VariableSet& iris, bool may_repeat) {
  const VariableSet& all = request.pattern->certain;
  // An engine that matches literals by value would merge some that differ, and keep apart some that do not.
  const auto merges_rightly = [&](const VariableSet& variables) {
    return constants_.empty() && (profile_.matches_terms || iris.includes(variables));
  };
  const VariableSet wanted(wanted_);
  if (request.distinct && merges_rightly(wanted)) return;
  counts_ = request.counts && !request.distinct && !request.limit && wanted != all &&
            merges_rightly(may_repeat ? all : wanted);
  if (counts_) {
    if (may_repeat) counted_variables_ = all.list();
    select_.variables.push_back(kCount);
  } else if (request.distinct || may_repeat) {
    removes_duplicates_ = true;
    if (request.distinct) select_.limit.reset();
    select_.distinct = false;
    select_.variables = all.list();
    for (const Constant& constant : constants_) select_.variables.push_back(constant.variable);
  }
}

void RequestForm::rewrite_triples(const Bgp& bgp, bool union_default_graph) {
  std::vector<TriplePattern> triples = bgp.triples;
  for (TriplePattern& triple : triples) {
    for (Slot* slot : triple.slots()) {
      const rdf::OwnedTerm* term = slot->term();
      if (term == nullptr) continue;
      const bool is_graph = triple.graph && slot == &*triple.graph;
      const bool is_matched_rightly =
          (*term)->is_iri() ? !(is_graph && profile_.invents_empty_rows) : profile_.matches_terms;
      if (is_matched_rightly && can_send(profile_, term->get())) continue;
      constants_.push_back({fmt::format("#c{}", constants_.size()), *term});
      *slot = Slot(constants_.back().variable);
    }
    if (triple.graph && triple.graph->variable() != nullptr) graph_variables_.insert(*triple.graph->variable());
  }
  if (union_default_graph && !triples.empty()) {
    Join join;
    for (const TriplePattern& triple : triples) {
      join.operands.push_back(in_any_graph(triple, fmt::format("#in{}", join.operands.size())));
    }
    select_.pattern = join_of(std::move(join.operands));
  } else if (!constants_.empty()) {
    select_.pattern = make_pattern(Bgp{std::move(triples)});
  }
}

void RequestForm::choose_keys(const rdf::Batch& keys, const VariableSet& resources) {
  const rdf::Batch possible = possible_keys(keys, resources);
  std::vector<Variable> sendable;
  for (size_t i = 0; i < possible.columns.size(); ++i) {
    const auto sendable_term = [&](rdf::Term term) { return can_send(profile_, term); };
    if (std::ranges::all_of(possible.columns[i], sendable_term)) sendable.push_back(possible.variables[i]);
  }
  if (sendable.empty()) return;
  if (!profile_.matches_terms && sendable.size() > 1) {
    // A row of several keys cannot be spelled in every way, so the column that tells most goes alone.
    sendable = {*std::ranges::max_element(sendable, {}, [&](const Variable& variable) {
      return std::pair(resources.contains(variable), distinct_rows(possible, {variable}).rows);
    })};
  }
  const rdf::Batch sent = sendable.size() == possible.variables.size() ? possible : distinct_rows(possible, sendable);
  // In order, so that the same keys make the same request, which caches here and at the endpoint then recognise.
  std::vector<SortColumn> columns;
  columns.reserve(sent.columns.size());
  for (const rdf::Column& column : sent.columns) columns.push_back({column});
  keys_ = sent.take(sorted_rows(columns, sent.rows, sent.rows));
}

PatternPtr RequestForm::restricted(PatternPtr pattern, const rdf::Batch& keys) const {
  const bool names_graphs = profile_.invents_empty_rows && graph_variables_.contains(keys.variables[0]);
  if (!names_graphs && (profile_.matches_terms || std::ranges::none_of(keys.columns[0], &rdf::Term::is_literal))) {
    return make_pattern(Join{{make_pattern(Values{std::make_shared<rdf::Batch>(keys)}), std::move(pattern)}});
  }
  // Unlike VALUES, IN leaves the variable bound to the stored term, by which false matches can be told.
  std::vector<ExprPtr> arguments = {make_expr(keys.variables[0])};
  // This keeps it from intersecting the two lists.
  if (names_graphs && has_listed_graphs_ && !profile_.intersects_lists)
    arguments = {make_call(Function::Coalesce, arguments)};
  const rdf::Batch spellings = spellings_of(keys);
  for (const rdf::Term term : spellings.columns[0]) arguments.push_back(make_expr(rdf::OwnedTerm(term)));
  return make_pattern(Filter{std::move(pattern), make_call(Function::In, std::move(arguments))});
}

PatternPtr RequestForm::matches(const rdf::Batch* block) const {
  PatternPtr pattern = block != nullptr ? restricted(select_.pattern, *block) : select_.pattern;
  for (const Constant& constant : constants_) {
    if (!can_send(profile_, constant.term.get())) continue;
    const rdf::Batch term{1, {constant.variable}, {{constant.term.get()}}, {}, {constant.term.arena()}};
    pattern = restricted(pattern, term);
  }
  return filter_ ? make_pattern(Filter{pattern, filter_}) : pattern;
}

Select RequestForm::select(const rdf::Batch* block) const {
  Select select = select_;
  select.pattern = matches(block);
  if (!counts_) return select;
  if (!counted_variables_.empty()) select.pattern = Select{select.pattern, counted_variables_, true}.as_pattern();
  select.pattern = make_pattern(Group{select.pattern, wanted_, {Aggregate{.result = kCount}}});
  return select;
}

RequestForm::Checker::Checker(const Source& source, const RequestForm& form, const rdf::Batch* block, Sink& sink)
    : source_(source), form_(form), sink_(sink) {
  if (block != nullptr) block_.emplace(block->variables).insert(*block);
  if (form.removes_duplicates_) seen_.emplace(form.select_.variables);
}

async::Task<> RequestForm::Checker::push(rdf::Batch batch) {
  received_rows_ += batch.rows;
  for (const Variable& variable : form_.certain_) {
    const rdf::Column* column = batch.find(variable);
    if (column == nullptr || std::ranges::all_of(*column, &rdf::Term::is_bound)) continue;
    if (!form_.profile_.invents_empty_rows) {
      throw source_.failure("sent rows that do not answer the request; check that its url is a SPARQL endpoint");
    }
    batch.keep_rows(rdf::rows_where(batch.rows, [&](uint32_t row) { return (*column)[row].is_bound(); }));
  }
  // A row that matched one of these keys only by value may come again in the block of its own key.
  if (block_) batch.keep_rows(block_->select_present(batch));
  for (const Constant& constant : form_.constants_) {
    const rdf::Column& column = *batch.find(constant.variable);
    batch.keep_rows(rdf::rows_where(batch.rows, [&](uint32_t row) { return column[row] == constant.term.get(); }));
  }
  if (seen_) batch.keep_rows(seen_->insert_new(batch));
  if (form_.counts_) {
    for (const rdf::Term count : *batch.find(kCount)) {
      const std::optional<int64_t> value = whole_number(count);
      if (!value || *value < 0) throw source_.failure("sent a count that is not a whole number");
      batch.counts.push_back(*value);
    }
    batch.keep_rows(rdf::rows_where(batch.rows, [&](uint32_t row) { return batch.counts[row] > 0; }));
  }
  batch.keep_columns(form_.wanted_);
  if (batch.rows > 0) co_await sink_.push(std::move(batch));
}

bool RequestForm::Checker::falls_short(uint64_t limit) {
  return std::exchange(received_rows_, 0) >= limit && seen_ && seen_->size() < form_.select_.limit;
}

}  // namespace weft::federation
