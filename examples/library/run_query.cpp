// Runs a query over a catalog: run_query ../demo/catalog.toml < ../demo/recall.rq
#include <weft/weft.h>

#include <iostream>
#include <sstream>

int main(int argc, char** argv) try {
  if (argc != 2) throw weft::InputError("usage: run_query CATALOG < QUERY");
  std::ostringstream query;
  query << std::cin.rdbuf();

  const weft::Mediator mediator(weft::Catalog::load(argv[1]));
  weft::Results results = mediator.query(query.str());
  for (const auto& row : results) {
    for (const std::string& variable : results.variables()) std::cout << variable << '=' << row[variable].value << "; ";
    std::cout << '\n';
  }
} catch (const weft::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
