#pragma once

#include "federation/http/client.h"
#include "federation/reply_cache.h"

namespace weft::federation {

/// What the remote sources of one mediator share.
struct Network {
  explicit Network(size_t cache_bytes) : replies(cache_bytes) {}

  HttpClient client;
  ReplyCache replies;
};

}  // namespace weft::federation
