#include "cli/scene/document.h"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "cli/objects/text_reader.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::scene {
namespace {

namespace fs = std::filesystem;

constexpr size_t kGlbHeaderBytes = 12;
constexpr size_t kChunkHeaderBytes = 8;

// The message is only the cause.
absl::StatusOr<std::string> ReadWhole(const fs::path& path) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error) return absl::NotFoundError(error.message());
  std::string bytes(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(bytes.data(), static_cast<std::streamsize>(size)))
    return absl::PermissionDeniedError(std::strerror(errno));
  return bytes;
}

uint32_t WordAt(std::string_view bytes, size_t offset) {
  uint32_t word = 0;
  std::memcpy(&word, bytes.data() + offset, sizeof(word));
  return word;
}

// Returns the JSON.
absl::StatusOr<std::string> SplitGlb(std::string_view bytes, std::optional<std::string>& binary) {
  absl::Status cut = absl::InvalidArgumentError("The file is cut short. Export or copy it again.");
  if (bytes.size() < kGlbHeaderBytes) return cut;
  if (WordAt(bytes, 4) != 2)
    return absl::InvalidArgumentError(
        absl::StrCat("This is glTF ", WordAt(bytes, 4), ". Export it as glTF 2.0."));
  if (WordAt(bytes, 8) > bytes.size()) return cut;
  bytes = bytes.substr(0, WordAt(bytes, 8));
  std::string json;
  for (size_t at = kGlbHeaderBytes; at + kChunkHeaderBytes <= bytes.size();) {
    const size_t size = WordAt(bytes, at);
    const std::string_view type = bytes.substr(at + 4, 4);
    const std::string_view chunk = bytes.substr(at + kChunkHeaderBytes, size);
    if (chunk.size() < size) return cut;
    if (type == "JSON" && json.empty()) json = chunk.substr(0, chunk.find('\0'));
    if (type == std::string_view("BIN\0", 4) && !binary) binary = chunk;
    at += kChunkHeaderBytes + size;
  }
  return json;
}

absl::StatusOr<std::string> ReadUtf16(const fs::path& path) {
  VIC_ASSIGN_OR_RETURN(const auto reader, cli::TextReader::Open(fs::absolute(path), ""));
  std::string text;
  for (; !reader->AtEnd(); reader->Advance()) text += reader->Peek();
  VIC_RETURN_IF_ERROR(reader->status());
  return text;
}

// Empty unless it is something that is often mistaken for glTF.
std::string Mistake(const fs::path& path, std::string_view bytes) {
  if (bytes.empty()) return "The file is empty.";
  if (bytes.starts_with("version https://git-lfs"))
    return "This is a Git LFS pointer. Fetch the file with `git lfs pull`.";
  const std::string extension = absl::AsciiStrToLower(path.extension().string());
  if (bytes.starts_with("BLENDER") || extension == ".blend")
    return "This is a Blender file. Save a scene of it with File > Export > glTF 2.0.";
  if (extension == ".fbx" || extension == ".obj" || extension == ".dae" || extension.starts_with(".usd"))
    return "Only glTF 2.0 is read. Convert the file, for example with Blender.";
  return "";
}

std::string Unescape(std::string_view uri) {
  std::string text;
  for (size_t i = 0; i < uri.size(); ++i) {
    const bool escape = uri[i] == '%' && i + 2 < uri.size() && absl::ascii_isxdigit(uri[i + 1]) &&
                        absl::ascii_isxdigit(uri[i + 2]);
    text += escape ? static_cast<char>(std::stoi(std::string(uri.substr(i + 1, 2)), nullptr, 16)) : uri[i];
    i += escape ? 2 : 0;
  }
  return text;
}

bool Exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

// Files that come from Windows or macOS may differ in case from their names.
fs::path InAnyCase(fs::path folder, const fs::path& relative) {
  for (const fs::path& part : relative) {
    std::vector<fs::path> matches;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
      if (absl::EqualsIgnoreCase(entry.path().filename().string(), part.string()))
        matches.push_back(entry.path().filename());
    }
    folder /= matches.size() == 1 ? matches[0] : part;
  }
  return folder;
}

}  // namespace

absl::StatusOr<Document> Document::Read(const fs::path& path) {
  absl::StatusOr<std::string> text = ReadWhole(path);
  if (!text.ok()) return absl::Status(text.status().code(), absl::StrCat(text.status().message(), "."));
  Document document = {.path = path};
  const std::string mistake = Mistake(path, *text);
  if (text->starts_with("glTF")) {
    text = SplitGlb(*text, document.binary);
  } else if (text->starts_with("\xFF\xFE") || text->starts_with("\xFE\xFF")) {
    text = ReadUtf16(path);
  }
  VIC_RETURN_IF_ERROR(text.status());
  try {
    document.json = std::make_shared<const nlohmann::json>(nlohmann::json::parse(*text));
  } catch (const nlohmann::json::exception& error) {
    if (!mistake.empty()) return absl::InvalidArgumentError(mistake);
    // Without the library's own code for it.
    const std::string what = PlainText(error.what(), 240);
    return absl::InvalidArgumentError(
        absl::StrCat("This is not glTF, or it is damaged: ", what.substr(what.find("] ") + 2), "."));
  }
  if (!document.json->is_object() || !document.json->contains("asset"))
    return absl::InvalidArgumentError("This is JSON, but not glTF: it has no \"asset\".");
  return document;
}

std::optional<fs::path> Document::FileOf(const std::string& uri) const {
  if (absl::StartsWithIgnoreCase(uri, "data:") || absl::StrContains(uri, "://")) return std::nullopt;
  std::string name = Unescape(uri);
  std::ranges::replace(name, '\\', '/');
  const fs::path folder = path.parent_path();
  if (Exists(folder / name)) return folder / name;
  // Some exporters do not escape.
  if (Exists(folder / uri)) return folder / uri;
  const fs::path other = InAnyCase(folder, name);
  return Exists(other) ? other : folder / name;
}

absl::StatusOr<std::string> Document::Fetch(const std::string& uri) const {
  if (const std::optional<fs::path> file = FileOf(uri)) {
    absl::StatusOr<std::string> bytes = ReadWhole(*file);
    if (bytes.ok()) return bytes;
    return absl::Status(bytes.status().code(),
                        absl::StrCat("needs ", PlainText(file->string()), ": ", bytes.status().message()));
  }
  if (!absl::StartsWithIgnoreCase(uri, "data:"))
    return absl::NotFoundError(
        absl::StrCat("is at ", PlainText(uri, 200), ", and only local files are read"));
  constexpr absl::string_view kMark = ";base64,";
  const size_t mark = uri.find(kMark.data());
  std::string bytes;
  if (mark == std::string::npos ||
      !absl::Base64Unescape(absl::string_view(uri).substr(mark + kMark.size()), &bytes))
    return absl::InvalidArgumentError("has embedded data that is not base64");
  return bytes;
}

}  // namespace vicinity::scene
