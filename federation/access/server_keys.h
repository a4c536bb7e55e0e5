#pragma once

#include <string_view>

#include "weft/server_settings.h"

/// The `[server]` section of a catalog. Each throws InputError.
namespace weft::federation {

/// The items of a list are separated by commas.
void set_server_key(ServerSettings& server, std::string_view key, std::string_view value);
void check_user(const User& user);

}  // namespace weft::federation
