#pragma once

#include <iconv.h>

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace vicinity::cli {

// The most that one object may take up in a file.
inline constexpr size_t kMaxRecordBytes = 4 << 20;

// "Line 3: message", as the daemon writes it too.
absl::Status LineError(uint64_t line, const std::string& message);

// Without the blanks at its ends, of which a no-break space and a byte-order mark are two.
absl::string_view Trim(absl::string_view text);

// Reads a file or a pipe once, in bounded memory, as UTF-8 in which every line ends in LF. The text ends
// early where it cannot be read or decoded, and status() then says why. Errors do not name the file.
class TextReader {
 public:
  // "-" is standard input. With no `encoding` it is UTF-8, or UTF-16 behind a byte-order mark.
  static absl::StatusOr<std::unique_ptr<TextReader>> Open(const std::string& path, std::string encoding);
  TextReader(const TextReader&) = delete;
  TextReader& operator=(const TextReader&) = delete;
  ~TextReader();

  bool AtEnd() { return next_ == text_.size() && !Fill(); }
  // Neither may be called at the end.
  char Peek() const { return text_[next_]; }
  void Advance() { line_ += text_[next_++] == '\n' ? 1 : 0; }
  // Some of what comes next; empty only at the end.
  absl::string_view Ahead() { return AtEnd() ? "" : absl::string_view(text_).substr(next_); }
  // The rest of the line, without its end. False if there is none, or it is over kMaxRecordBytes.
  bool ReadLine(std::string& line);

  // That of the next character, from 1.
  uint64_t line() const { return line_; }
  // Nothing for a pipe.
  std::optional<double> share_read() const;
  // OK until the text has ended.
  const absl::Status& status() const { return status_; }

 private:
  TextReader() = default;
  void ReadBytes();
  bool Fill();
  void Decode();

  std::FILE* file_ = nullptr;
  uint64_t size_ = 0;
  uint64_t read_ = 0;
  std::string encoding_;
  std::optional<iconv_t> decoder_;
  std::string bytes_;  // Not decoded yet.
  std::string text_;
  size_t next_ = 0;
  uint64_t line_ = 1;
  bool after_return_ = false;
  std::string fault_;  // What follows text_, if that is not more text.
  absl::Status status_;
};

}  // namespace vicinity::cli
