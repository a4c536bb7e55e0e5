#include <map>
#include <random>

#include "sparql/eval/functions.h"
#include "sparql/eval/regex.h"

namespace weft::sparql::eval {
namespace {

using Apply = Term (*)(const Regex&, Arguments, Frame&);

Term test(const Regex& regex, Arguments in, Frame&) { return Term::boolean(regex.matches(in[0].text())); }

Term replace(const Regex& regex, Arguments in, Frame& frame) {
  std::string& out = frame.cleared_scratch();
  if (!is_plain_string(in[2]) || !regex.replace(in[0].text(), in[2].text(), frame.most_bytes, out)) return {};
  frame.check_room(out.size());
  return string_like(in[0], out, frame);
}

std::optional<Regex> compile(Term pattern, Term flags) {
  return is_plain_string(pattern) && is_plain_string(flags) ? Regex::compile(pattern.text(), flags.text())
                                                            : std::nullopt;
}

/// For patterns that come from the data. The result is good until this thread's next call.
const std::optional<Regex>& cached(Term pattern, Term flags, Frame& frame) {
  constexpr size_t kMaxCached = 1024;
  thread_local std::map<std::string, std::optional<Regex>> cache;
  std::string& key = frame.cleared_scratch();
  rdf::append_ntriples(key, pattern);
  rdf::append_ntriples(key, flags);
  if (const auto found = cache.find(key); found != cache.end()) return found->second;
  // Patterns come in a cycle, in which dropping the oldest, or all, would miss every time.
  thread_local std::minstd_rand random;
  if (cache.size() == kMaxCached) cache.erase(std::next(cache.begin(), static_cast<ptrdiff_t>(random() % kMaxCached)));
  return cache.emplace(key, compile(pattern, flags)).first->second;
}

Term run(Apply apply, const std::optional<Regex>& regex, Arguments in, Frame& frame) {
  frame.check_stop();
  return regex && is_string(in[0]) ? apply(*regex, in, frame) : Term();
}

/// The pattern is the second argument, and the flags are the last of `arity`.
NodePtr make_regex_call(Apply apply, size_t arity, Nodes& arguments) {
  if (arguments.size() < arity) arguments.push_back(make_constant(Term::string("")));
  const Term* pattern = arguments[1]->constant();
  const Term* flags = arguments.back()->constant();
  if (pattern != nullptr && flags != nullptr) {
    return make_strict(arguments, [apply, regex = compile(*pattern, *flags)](Arguments in, Frame& frame) {
      return run(apply, regex, in, frame);
    });
  }
  return make_strict(arguments, [apply](Arguments in, Frame& frame) {
    return run(apply, cached(in[1], in.back(), frame), in, frame);
  });
}

}  // namespace

NodePtr compile_regex_function(Function function, Nodes& arguments) {
  if (function == Function::Regex) return make_regex_call(test, 3, arguments);
  if (function == Function::Replace) return make_regex_call(replace, 4, arguments);
  return nullptr;
}

}  // namespace weft::sparql::eval
