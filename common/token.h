// The secret that a daemon asks for on TCP, where any local user could connect. Any thread.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace vicinity {

// A call carries it in its metadata, under this key and after this prefix.
inline constexpr char kTokenKey[] = "authorization";
inline constexpr char kTokenPrefix[] = "Bearer ";

std::string NewToken();
// No error of these two shows the token.
absl::Status ValidateToken(std::string_view token);
absl::StatusOr<std::string> ReadTokenFile(const std::filesystem::path& file);

// Where a daemon on that TCP address leaves its token, for clients of the same user. Another spelling of the
// host may lead to someone else's port, so it gives another file.
absl::StatusOr<std::filesystem::path> OwnTokenPath(const std::string& address);
// $VICINITY_TOKEN, else what is in $VICINITY_TOKEN_FILE, else the above. Empty if there is none.
absl::StatusOr<std::string> FindToken(const std::string& address);

}  // namespace vicinity
