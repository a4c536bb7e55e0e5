#include "federation/catalog.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "federation/file/file_list.h"
#include "federation/http/url.h"
#include "weft/error.h"

namespace weft::federation {

void Catalog::add_source(SourceConfig source) {
  if (std::ranges::count(sources, source.name, &SourceConfig::name) > 0) {
    throw InputError(fmt::format("there is a source named '{}' already", source.name));
  }
  sources.push_back(std::move(source));
}

void Catalog::add_location(const std::string& location) {
  SourceConfig source{.declared_at = "-s"};
  if (const std::optional<Url> url = Url::parse(location)) {
    source.type = "sparql";
    source.url = location;
    source.name = url->origin.substr(url->origin.find("://") + 3);
  } else if (location.starts_with("http://") || location.starts_with("https://")) {
    throw InputError("-s: the address is malformed; in a password, write characters such as / and @ as %2F and %40");
  } else if (location.starts_with("file:")) {
    throw InputError("-s: give a file by its path, without file:");
  } else if (location.starts_with("sqlite:") || location.starts_with("odbc:") ||
             location.find("://") != std::string::npos) {
    source.type = "sql";
    source.url = location;
    source.name = location.substr(0, location.find(':'));
  } else if (boost::icontains(location, "password=") || boost::icontains(location, "pwd=")) {
    throw InputError("-s: give a database as a URL, such as postgresql://user@host/name, or as odbc:CONNECTION");
  } else if (location.ends_with(".toml")) {
    throw InputError(fmt::format("-s takes one source; a catalog is given as -c {}", location));
  } else if (location.ends_with(".db") || location.ends_with(".sqlite") || location.ends_with(".sqlite3")) {
    throw InputError(fmt::format("-s: an SQLite file is given as sqlite:{}", location));
  } else {
    source.type = "file";
    source.paths = {location};
    const std::string file_name = std::filesystem::path(location).filename();
    source.name = file_name.substr(0, file_name.find('.', 1));
  }
  source.name = free_name(source.name);
  sources.push_back(std::move(source));
}

std::string Catalog::free_name(const std::string& stem) const {
  std::string name = stem;
  for (int n = 2; std::ranges::count(sources, name, &SourceConfig::name) > 0; ++n) name = fmt::format("{}-{}", stem, n);
  return name;
}

std::vector<std::filesystem::path> Catalog::files() const {
  std::vector<std::filesystem::path> all = ontology;
  all.push_back(file);
  for (const SourceConfig& source : sources) {
    all.insert(all.end(),
               {source.mapping, source.vocabulary, source.ca_file, source.client_certificate, source.client_key});
    try {
      for (const DataFile& data : list_files(source.paths)) all.push_back(data.path);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", source.declared_at, error.what()));
    }
    if (std::string_view url = source.url; url.starts_with("sqlite:")) {
      url.remove_prefix(url.starts_with("sqlite://") ? 9 : 7);
      for (const char* suffix : {"", "-wal", "-shm", "-journal"}) all.push_back((source.directory / url) += suffix);
    }
  }
  std::erase(all, std::filesystem::path());
  return all;
}

}  // namespace weft::federation
