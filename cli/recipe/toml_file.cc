#include "cli/recipe/toml_file.h"

#include <toml++/toml.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMaxBytes = 16 << 20;

absl::StatusOr<std::string> ReadText(const std::string& path) {
  const auto cannot_read = [&](const std::error_code& error) {
    return absl::NotFoundError(absl::StrCat("Cannot read the recipe ", path, ": ", error.message(), "."));
  };
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) return cannot_read(error);
  if (!fs::is_regular_file(status)) {
    return absl::InvalidArgumentError(absl::StrCat(
        path, fs::is_directory(status) ? " is a folder" : " is a pipe or a device", ". Name a TOML file."));
  }
  std::ifstream file(path, std::ios::binary);
  if (!file) return cannot_read({errno, std::generic_category()});
  if (const uint64_t size = fs::file_size(path, error); !error && size > kMaxBytes) {
    return Place{path}.Error(absl::StrCat("A recipe is a TOML file of at most ", FormatBytes(kMaxBytes),
                                          ", and this has ", FormatBytes(size), "."));
  }
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

absl::Status CheckEncoding(const std::string& path, const std::string& text) {
  const bool begins_wide = text.size() >= 4 && (text[0] == 0) != (text[1] == 0) &&
                           (text[0] == 0) == (text[2] == 0) && (text[1] == 0) == (text[3] == 0);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || begins_wide) {
    return Place{path}.Error("This is UTF-16 text. Save the recipe as UTF-8.");
  }
  if (text.find('\0') != std::string::npos) {
    return Place{path}.Error(
        "This is not text. A recipe is a TOML file; to bring in a heightmap alone, use `import terrain`.");
  }
  // toml++ decodes ahead of where it parses, so it would name an earlier line.
  Place place{path};
  for (const absl::string_view piece : absl::StrSplit(text, '\n')) {
    std::string line(piece);
    std::ranges::replace_if(line, absl::ascii_iscntrl, ' ');
    if (PlainText(line) != line) return place.Error("This line is not UTF-8. Save the recipe as UTF-8.");
    ++place.line;
  }
  return absl::OkStatus();
}

absl::Status SyntaxError(const std::string& path, const std::string& text, const toml::parse_error& error) {
  const std::vector<absl::string_view> lines = absl::StrSplit(text, '\n');
  const auto number = std::clamp<uint32_t>(error.source().begin.line, 1, lines.size());
  const std::string line(absl::StripAsciiWhitespace(absl::StripPrefix(lines[number - 1], "\xEF\xBB\xBF")));
  std::string message(absl::StripSuffix(error.what(), "."));
  if (!line.empty()) absl::StrAppend(&message, ", in `", PlainText(line, 100), "`");
  message += ".";
  if (absl::StrContains(line, '\\')) {
    message += " Write paths with forward slashes.";
  } else if (absl::StrContains(line, "\u201C") || absl::StrContains(line, "\u2018")) {
    message += " Use straight quotes.";
  } else if (std::ranges::count(line, '"') % 2 == 1) {
    message += " Is a quote missing?";
  } else if (absl::StrContains(line, '=') && line.find_first_of("\"'") == std::string::npos) {
    message += " Values are written as in \"text\", 0.5, [1, 2] or true.";
  }
  return Place{path, number}.Error(message);
}

Value Convert(const toml::node& node, const std::string& key, const Place& place) {
  Value value = {.key = key, .place = place};
  if (const toml::table* table = node.as_table()) {
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& [name, child] : *table) entries.emplace_back(&name, &child);
    std::ranges::sort(entries, [](const auto& a, const auto& b) {
      return a.first->source().begin < b.first->source().begin;
    });
    for (const auto& [name, child] : entries) {
      value.items.push_back(
          Convert(*child, std::string(name->str()), {place.file, name->source().begin.line}));
    }
  } else if (const toml::array* list = node.as_array()) {
    value.type = Value::Type::kList;
    for (const toml::node& child : *list) {
      value.items.push_back(Convert(child, key, {place.file, child.source().begin.line}));
    }
  } else if (const auto* text = node.as_string()) {
    value.type = Value::Type::kText;
    value.text = text->get();
  } else if (const auto* boolean = node.as_boolean()) {
    value.type = Value::Type::kBoolean;
    value.text = boolean->get() ? "true" : "false";
  } else if (const auto* integer = node.as_integer()) {
    value.type = Value::Type::kNumber;
    value.number = static_cast<double>(integer->get());
    value.text = absl::StrCat(integer->get());
  } else if (const auto* number = node.as_floating_point()) {
    value.type = Value::Type::kNumber;
    value.number = number->get();
    value.text = absl::StrCat(number->get());
  } else {
    value.type = Value::Type::kDate;
    value.text = "a date or a time";
  }
  return value;
}

}  // namespace

absl::StatusOr<Value> ReadTomlFile(const std::string& path) {
  VIC_ASSIGN_OR_RETURN(const std::string text, ReadText(path));
  VIC_RETURN_IF_ERROR(CheckEncoding(path, text));
  try {
    return Convert(toml::parse(text), "", {path});
  } catch (const toml::parse_error& error) {
    return SyntaxError(path, text, error);
  }
}

}  // namespace vicinity::cli
