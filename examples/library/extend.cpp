// Joins a file with the program's own data, through a prepared query and a function: extend ../demo/recipes.ttl
#include <weft/weft.h>

#include <iostream>

namespace {

using weft::Term;

const std::string kBakery = "http://bakery.example/";

/// Prices in cents, which only this program knows.
class Prices final : public weft::DataSource {
 public:
  // They are few, so it gives them all, and lets weft pick those that match.
  Cursor match(const weft::QuadPattern& /*pattern*/, std::stop_token /*stop*/) override {
    return [this, next = cents_.begin()]() mutable -> std::optional<weft::Quad> {
      if (next == cents_.end()) return std::nullopt;
      const auto& [food, cents] = *next++;
      return weft::Quad{Term::iri(kBakery + "food/" + food), Term::iri(kBakery + "terms#cents"), Term::integer(cents)};
    };
  }

 private:
  const std::map<std::string, int> cents_ = {{"almond-croissant", 320}, {"croissant", 210}, {"pear-tart", 450}};
};

Term as_euros(std::span<const Term> arguments) {
  if (arguments.size() != 1 || arguments[0].value.size() < 3) return {};
  std::string digits = arguments[0].value;
  return Term::string("€" + digits.insert(digits.size() - 2, "."));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw weft::InputError("usage: extend RECIPES");
  weft::Catalog catalog;
  catalog.add("recipes", {{"type", "file"}, {"paths", argv[1]}})
      .add("prices", std::make_shared<Prices>())
      .add_function(kBakery + "terms#euros", as_euros);

  const weft::PreparedQuery affordable = weft::Mediator(catalog).prepare(R"(
      PREFIX : <http://bakery.example/terms#>
      SELECT ?name (:euros(?cents) AS ?price) { ?food :name ?name ; :cents ?cents FILTER(?cents <= ?budget) }
      ORDER BY ?cents)");
  affordable.query({{"budget", Term::integer(400)}}).push_to([](const weft::Results::Row& row) {
    std::cout << row["name"].value << ": " << row["price"].value << '\n';
    return true;
  });
} catch (const weft::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
