#include "common/file_set.h"

#include <xxhash.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <new>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "proto/hash.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLongestList = 64 << 20;
constexpr size_t kHashDigits = 2 * sizeof(ContentHash);

std::string Heading(FileSet::Kind kind) { return absl::StrCat("vicinity ", FileSet::Noun(kind), " format "); }

std::string Body(const FileSet& set) {
  std::string text = absl::StrCat(Heading(set.kind), set.format, "\n");
  for (const FileSet::File& file : set.files)
    absl::StrAppend(&text, file.hash, " ", file.bytes, " ", file.name, "\n");
  return text;
}

absl::StatusOr<std::string> ReadList(const fs::path& folder, FileSet::Kind kind) {
  const fs::path path = folder / FileSet::ListName(kind);
  const char* noun = FileSet::Noun(kind);
  std::error_code error;
  const uintmax_t bytes = fs::file_size(path, error);
  if (error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory) {
    if (!fs::exists(folder, error))
      return absl::NotFoundError(absl::StrCat("There is no ", noun, " at ", folder.string(), "."));
    return absl::FailedPreconditionError(absl::StrCat(folder.string(), " is not a ", noun,
                                                      ": it is no folder with a ", FileSet::ListName(kind),
                                                      " file. `vicinity ", noun, " DIR` makes one."));
  }
  std::string text(error ? 0 : std::min<uintmax_t>(bytes, kLongestList), '\0');
  if (!error && !std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text)))
    error = {errno, std::generic_category()};
  if (!error) return text;
  return absl::FailedPreconditionError(
      absl::StrCat("Cannot read ", path.string(), ": ", error.message(), "."));
}

absl::StatusOr<FileSet> Parse(absl::string_view text, const fs::path& folder, FileSet::Kind kind) {
  const auto damaged = [&] {
    return absl::DataLossError(
        absl::StrCat((folder / FileSet::ListName(kind)).string(), " is damaged or cut short."));
  };
  // Version control may have changed its line ends.
  absl::ConsumePrefix(&text, "\xEF\xBB\xBF");
  std::vector<absl::string_view> lines =
      absl::StrSplit(text, absl::ByAnyChar("\r\n"), absl::SkipWhitespace());
  for (absl::string_view& line : lines) line = absl::StripAsciiWhitespace(line);
  FileSet set = {.kind = kind};
  if (lines.empty() || !absl::ConsumePrefix(lines.data(), Heading(kind)) ||
      !absl::SimpleAtoi(lines[0], &set.format) || set.format == 0)
    return damaged();
  if (set.format > kFormatVersion) {
    return absl::FailedPreconditionError(
        absl::StrCat(folder.string(), " was made by a newer version of Vicinity (format ", set.format,
                     "; this one reads up to format ", kFormatVersion, "). Upgrade Vicinity to use it."));
  }
  for (size_t i = 1; i + 1 < lines.size(); ++i) {
    const std::vector<std::string> words = absl::StrSplit(lines[i], ' ');
    uint64_t bytes = 0;
    if (words.size() != 3 || words[0].size() != kHashDigits || !absl::SimpleAtoi(words[1], &bytes) ||
        !FileSet::IsFileName(words[2]))
      return damaged();
    set.files.push_back({words[2], bytes, words[0]});
  }
  if (lines.back() != "end " + set.Id()) return damaged();
  return set;
}

}  // namespace

absl::StatusOr<FileSet> FileSet::Read(const fs::path& folder, Kind kind) {
  VIC_ASSIGN_OR_RETURN(const std::string text, ReadList(folder, kind));
  VIC_ASSIGN_OR_RETURN(FileSet set, Parse(text, folder, kind));
  for (const File& file : set.files) {
    std::error_code error;
    const uintmax_t bytes = fs::file_size(folder / file.name, error);
    if (!error && bytes == file.bytes) continue;
    return absl::DataLossError(
        absl::StrCat("The ", Noun(kind), " in ", folder.string(), " is not whole: ", file.name,
                     error ? absl::StrCat(" cannot be read (", error.message(), ")")
                           : absl::StrCat(" has ", bytes, " bytes in place of ", file.bytes),
                     ". Copy it again."));
  }
  return set;
}

const char* FileSet::Noun(Kind kind) { return kind == Kind::kPack ? "pack" : "backup"; }

const char* FileSet::ListName(Kind kind) { return kind == Kind::kPack ? "VICINITY-PACK" : "VICINITY-BACKUP"; }

bool FileSet::IsFileName(std::string_view name) {
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '.'; };
  return !name.empty() && name.size() <= 128 && name[0] != '.' && std::ranges::all_of(name, allowed);
}

std::string FileSet::Text() const { return absl::StrCat(Body(*this), "end ", Id(), "\n"); }

std::string FileSet::Id() const { return ToHex(HashContent(Body(*this))); }

FileHash::FileHash() : state_(XXH3_createState()) {
  if (state_ == nullptr) throw std::bad_alloc();
  XXH3_128bits_reset(static_cast<XXH3_state_t*>(state_));
}

FileHash::~FileHash() { XXH3_freeState(static_cast<XXH3_state_t*>(state_)); }

void FileHash::Add(std::string_view bytes) {
  XXH3_128bits_update(static_cast<XXH3_state_t*>(state_), bytes.data(), bytes.size());
}

std::string FileHash::Take() {
  auto* state = static_cast<XXH3_state_t*>(state_);
  const XXH128_hash_t hash = XXH3_128bits_digest(state);
  XXH3_128bits_reset(state);
  return absl::StrCat(absl::Hex(hash.high64, absl::kZeroPad16), absl::Hex(hash.low64, absl::kZeroPad16));
}

}  // namespace vicinity
