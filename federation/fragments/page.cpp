#include "federation/fragments/page.h"

#include <algorithm>
#include <charconv>
#include <unordered_set>

#include "rdf/vocabulary.h"
#include "weft/error.h"

namespace weft::federation::fragments {
namespace {

using rdf::Quad;
using rdf::Term;

constexpr std::string_view kHydra = "http://www.w3.org/ns/hydra/core#";
constexpr std::string_view kService = "http://www.w3.org/ns/sparql-service-description#";
constexpr std::string_view kVoid = "http://rdfs.org/ns/void#";

bool is(Term term, std::string_view prefix, std::string_view name) {
  return term.is_iri() && term.text().starts_with(prefix) && term.text().substr(prefix.size()) == name;
}

/// An address without its query and fragment, or a template without its variables.
std::string_view stem_of(Term term) { return term.text().substr(0, term.text().find_first_of("?#{")); }

/// A graph that describes itself and holds controls; unbound if there is none. Data may have such graphs too, but not
/// about this page.
Term graph_of_controls(const std::vector<Quad>& quads, Term page) {
  Term found;
  for (const Quad& own : quads) {
    if (own.subject != own.graph || !is(own.predicate, "http://xmlns.com/foaf/0.1/", "primaryTopic")) continue;
    const auto is_control = [&](const Quad& quad) {
      return quad.graph == own.graph && quad.predicate.text().starts_with(kHydra);
    };
    if (stem_of(own.object) == stem_of(page) && std::ranges::any_of(quads, is_control)) return own.graph;
    if (!found.is_bound() && std::ranges::any_of(quads, is_control)) found = own.graph;
  }
  return found;
}

/// Moves what the server says about the page out of `quads`. That is a graph of its own, or else, in a syntax without
/// graphs, all that is said of the forms and of the server's pages.
std::vector<Quad> take_controls(std::vector<Quad>& quads, Term page) {
  const Term graph = graph_of_controls(quads, page);
  std::unordered_set<Term, rdf::TermHash> nodes = {page};
  std::unordered_set<Term, rdf::TermHash> datasets;
  // Behind a proxy, the server may know its pages by another address.
  std::unordered_set<std::string_view> stems = {stem_of(page)};
  for (const Quad& quad : quads) {
    if (is(quad.predicate, kHydra, "search")) datasets.insert(quad.subject);
    if (is(quad.predicate, kHydra, "template")) stems.insert(stem_of(quad.object));
    for (const char* name : {"search", "template", "variable"}) {
      if (is(quad.predicate, kHydra, name)) nodes.insert(quad.subject);
    }
  }
  for (const Quad& quad : quads) {
    const bool is_page = quad.subject.is_blank() || stems.contains(stem_of(quad.subject));
    if (is_page && quad.predicate.text().starts_with(kHydra)) nodes.insert(quad.subject);
  }
  for (const Quad& quad : quads) {
    if (is(quad.predicate, kVoid, "subset") && nodes.contains(quad.subject)) nodes.insert(quad.object);
  }
  const auto controls = std::ranges::stable_partition(quads, [&](const Quad& quad) {
    if (graph.is_bound()) return quad.graph != graph;
    const bool lists_it = (is(quad.predicate, kHydra, "member") && datasets.contains(quad.object)) ||
                          (is(quad.predicate, kVoid, "subset") && nodes.contains(quad.object));
    return !nodes.contains(quad.subject) && !lists_it;
  });
  std::vector<Quad> taken(controls.begin(), controls.end());
  quads.erase(controls.begin(), controls.end());
  return taken;
}

/// The first object with this predicate, and with this subject if that is bound.
Term object_of(const std::vector<Quad>& controls, Term subject, std::string_view prefix, std::string_view name) {
  const auto found = std::ranges::find_if(controls, [&](const Quad& quad) {
    return is(quad.predicate, prefix, name) && (!subject.is_bound() || quad.subject == subject);
  });
  return found != controls.end() ? found->object : Term();
}

std::string text_of(Term term) { return term.is_bound() ? std::string(term.text()) : ""; }

std::optional<SearchForm> read_form(const std::vector<Quad>& controls, Term node) {
  const std::string pattern = text_of(object_of(controls, node, kHydra, "template"));
  const size_t open = std::min(pattern.find("{?"), pattern.find("{&"));
  if (open == std::string::npos || pattern.find('{') < open) return std::nullopt;
  SearchForm form{pattern.substr(0, open), {}, text_of(object_of(controls, {}, kService, "defaultGraph"))};
  for (const Quad& quad : controls) {
    if (quad.subject != node || !is(quad.predicate, kHydra, "mapping")) continue;
    const Term property = object_of(controls, quad.object, kHydra, "property");
    const std::array fits = {is(property, rdf::kRdf, "subject"), is(property, rdf::kRdf, "predicate"),
                             is(property, rdf::kRdf, "object"), is(property, kService, "graph")};
    const size_t position = std::ranges::find(fits, true) - fits.begin();
    if (position < fits.size())
      form.parameters[position] = text_of(object_of(controls, quad.object, kHydra, "variable"));
  }
  const bool is_whole =
      std::none_of(form.parameters.begin(), form.parameters.end() - 1, std::mem_fn(&std::string::empty));
  return is_whole ? std::optional(form) : std::nullopt;
}

/// The least, since the dataset may have a count beside the fragment's.
std::optional<int64_t> read_count(const std::vector<Quad>& controls) {
  std::optional<int64_t> least;
  for (const Quad& quad : controls) {
    if (!is(quad.predicate, kHydra, "totalItems") && !is(quad.predicate, kVoid, "triples")) continue;
    const rdf::LexicalForm digits(quad.object);
    int64_t count = 0;
    std::from_chars(digits.view().data(), digits.view().data() + digits.view().size(), count);
    least = std::min(count, least.value_or(count));
  }
  return least;
}

}  // namespace

Page read_page(const std::filesystem::path& file, rdf::Syntax syntax, const std::string& base) {
  Page page{rdf::Batch::with_variables(kQuadColumns)};
  rdf::Arena& arena = page.quads.new_arena();
  std::vector<Quad> quads;
  try {
    rdf::read_file(file, syntax, {.base = base}, [&](std::span<const Quad> block) {
      for (const Quad& quad : block) {
        quads.push_back(
            {arena.copy(quad.subject), arena.copy(quad.predicate), arena.copy(quad.object), arena.copy(quad.graph)});
      }
    });
  } catch (const InputError& error) {
    throw Error(
        std::string("sent a page that is cut or malformed, at line ").append(error.what() + file.native().size() + 1));
  }
  const std::vector<Quad> controls = take_controls(quads, Term::iri(base));
  const std::optional<int64_t> count = read_count(controls);
  if (!count)
    throw Error("sent a page without a count, which is no Triple Pattern Fragment; check its url and its type");
  page.count = *count;
  for (const Quad& quad : controls) {
    if (is(quad.predicate, kHydra, "next") || is(quad.predicate, kHydra, "nextPage")) page.next = quad.object.text();
    if (!page.form && is(quad.predicate, kHydra, "search")) page.form = read_form(controls, quad.object);
  }
  for (const Quad& quad : quads) {
    const std::array terms = {quad.subject, quad.predicate, quad.object, quad.graph};
    for (size_t i = 0; i < terms.size(); ++i) page.quads.columns[i].push_back(terms[i]);
  }
  page.quads.rows = quads.size();
  return page;
}

}  // namespace weft::federation::fragments
