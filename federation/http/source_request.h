#pragma once

#include <string>

#include "federation/http/client.h"
#include "federation/http/url.h"
#include "federation/settings.h"
#include "federation/source_config.h"

namespace weft::federation {

/// The source's `url`, whose user and password go into `config` unless that has its own. Throws InputError for a url
/// that is not http or https, and for a header that could not be sent as it is.
Url checked_address(SourceConfig& config);

/// A GET of `target`. It carries the source's credentials only if `target` has the origin of `home`.
HttpRequest source_request(const SourceConfig& config, const Url& home, const Url& target, const Settings& settings);

/// The body, or no less of it than `enough_bytes`.
async::Task<std::string> read_body(HttpReply& reply, async::Context context, size_t enough_bytes = SIZE_MAX);

}  // namespace weft::federation
