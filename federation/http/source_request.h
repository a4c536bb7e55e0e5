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

/// Cause and remedy, to follow "source 'NAME' ".
std::string explain(const HttpFailure& failure, const Settings& settings);
std::string explain_status(long status);

/// Whether asking again may help.
bool may_pass(const HttpFailure& failure);
inline bool may_pass(long status) { return status == 408 || status == 429 || status >= 500; }

}  // namespace weft::federation
