#include "federation/source.h"

#include <fmt/core.h>

namespace weft::federation {

async::Task<> Source::fetch_all(std::span<const Order> orders, Caller caller) {
  co_await async::for_each(caller.context, orders.size(), orders.size(), [&](size_t index, async::Context lane) {
    return fetch(orders[index].request, *orders[index].sink, caller.in(lane));
  });
}

SourceError Source::failure(std::string_view cause_and_remedy) const {
  const std::string where = address_ == name() ? "" : fmt::format(" ({})", address_);
  return {name(), fmt::format("source '{}'{} {}", name(), where, cause_and_remedy)};
}

}  // namespace weft::federation
