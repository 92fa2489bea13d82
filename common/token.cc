#include "common/token.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <random>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/os.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

constexpr size_t kLeastBytes = 16;
constexpr size_t kMostBytes = 512;

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

absl::StatusOr<std::string> Trimmed(absl::string_view text, const std::string& source) {
  absl::ConsumePrefix(&text, "\xEF\xBB\xBF");
  std::string token(absl::StripAsciiWhitespace(text));
  const absl::Status valid = ValidateToken(token);
  if (valid.ok()) return token;
  return absl::InvalidArgumentError(absl::StrCat(source, " does not hold a token. ", valid.message()));
}

}  // namespace

std::string NewToken() {
  std::random_device random;
  std::string token;
  while (token.size() < 64) absl::StrAppend(&token, absl::Hex(random(), absl::kZeroPad8));
  return token;
}

absl::Status ValidateToken(std::string_view token) {
  if (token.size() >= kLeastBytes && token.size() <= kMostBytes &&
      std::ranges::all_of(token, absl::ascii_isgraph))
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("A token has ", kLeastBytes, " to ", kMostBytes, " ASCII characters, and no spaces."));
}

absl::StatusOr<std::string> ReadTokenFile(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) {
    return absl::Status(absl::ErrnoToStatusCode(errno),
                        absl::StrCat("Cannot read the token in ", file.string(), ": ",
                                     std::generic_category().message(errno), "."));
  }
  std::string text(4 * kMostBytes, '\0');
  stream.read(text.data(), std::ssize(text));
  text.resize(stream.gcount());
  // A token is ASCII, so this reads the UTF-16 that some shells write.
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) std::erase(text.erase(0, 2), '\0');
  return Trimmed(text, file.string());
}

absl::StatusOr<std::filesystem::path> OwnTokenPath(const std::string& address) {
  VIC_ASSIGN_OR_RETURN(const std::filesystem::path directory, os::PrivateRuntimeDirectory());
  return directory / (address + ".token");
}

absl::StatusOr<std::string> FindToken(const std::string& address) {
  if (const std::string token = Variable("VICINITY_TOKEN"); !token.empty())
    return Trimmed(token, "VICINITY_TOKEN");
  if (const std::string file = Variable("VICINITY_TOKEN_FILE"); !file.empty()) return ReadTokenFile(file);
  const absl::StatusOr<std::filesystem::path> own = OwnTokenPath(address);
  return own.ok() ? ReadTokenFile(*own).value_or("") : "";
}

}  // namespace vicinity
