#include "cli/inspect/frame.h"

#include <algorithm>
#include <cwchar>

#include "absl/strings/ascii.h"

namespace vicinity::cli {
namespace {

// As much of `text` as fits in `columns`, from which it takes what that uses.
std::string Take(std::string_view text, int& columns) {
  std::string taken;
  while (!text.empty()) {
    std::mbstate_t state{};
    wchar_t character = 0;
    const size_t bytes = std::mbrtowc(&character, text.data(), text.size(), &state);
    const int width = bytes > 0 && bytes <= text.size() ? wcwidth(character) : -1;
    columns -= width < 0 ? 1 : width;
    if (columns < 0) {
      columns += width < 0 ? 1 : width;
      break;
    }
    taken += width < 0 ? "?" : text.substr(0, bytes);
    text.remove_prefix(width < 0 ? 1 : bytes);
  }
  return taken;
}

}  // namespace

std::string Fit(std::string_view text, int columns) {
  const std::string taken = Take(text, columns);
  return taken + std::string(std::max(columns, 0), ' ');
}

Line Cut(const Line& line, int columns) {
  Line cut;
  for (const Span& span : line) cut.push_back({Take(span.text, columns), span.style});
  return cut;
}

std::string PlainFrame(const Frame& frame, int columns) {
  std::string all;
  for (const Line& line : frame) {
    std::string text;
    for (const Span& span : Cut(line, columns)) text += span.text;
    absl::StripTrailingAsciiWhitespace(&text);
    all += text + "\n";
  }
  return all;
}

}  // namespace vicinity::cli
