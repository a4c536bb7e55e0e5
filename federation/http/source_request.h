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

/// Waits until the source's own throttle and that of the host both let a request start. `parallel_requests` is the
/// source's. Throws HttpFailure if either is paused for too long.
async::Task<std::vector<Throttle::Permit>> await_turn(HttpClient& client, Throttle& own, size_t parallel_requests,
                                                      const Url& target, const Settings& settings,
                                                      async::Context context);

/// The body, or no less of it than `enough_bytes`.
async::Task<std::string> read_body(HttpReply& reply, async::Context context, size_t enough_bytes = SIZE_MAX);

/// Cause and remedy, to follow "source 'NAME' ".
std::string explain(const HttpFailure& failure, const Settings& settings);
std::string explain_status(long status);

/// Whether asking again may help.
bool may_pass(const HttpFailure& failure);
inline bool may_pass(long status) { return status == 408 || status == 429 || status >= 500; }

}  // namespace weft::federation
