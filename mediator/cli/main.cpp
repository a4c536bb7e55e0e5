#include <csignal>
#include <new>

#include "mediator/cli/commands.h"
#include "mediator/cli/output.h"

int main(int argc, char** argv) {
  using namespace weft::cli;
  std::signal(SIGPIPE, SIG_IGN);
  try {
    const std::variant<Arguments, ExitCode> parsed = parse_arguments(argc, argv);
    const auto* arguments = std::get_if<Arguments>(&parsed);
    return arguments != nullptr ? run_command(*arguments) : std::get<ExitCode>(parsed);
  } catch (const ReaderLeft&) {
    return kFailed;
  } catch (const weft::InputError& error) {
    report(error.what());
    return kBadInput;
  } catch (const std::bad_alloc&) {
    report("out of memory; narrow the query");
  } catch (const std::exception& error) {
    report(error.what());
  }
  return kFailed;
}
