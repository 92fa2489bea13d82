#include "cli/objects/text_reader.h"

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

constexpr size_t kChunkBytes = 128 << 10;

std::string CannotRead() {
  return absl::StrCat("Cannot read it: ", std::generic_category().message(errno), ".");
}

// What is often given in place of the text.
const char* OtherFormat(const std::string& start) {
  if (start.starts_with("PK\x03\x04") || start.starts_with("\xD0\xCF\x11\xE0")) {
    return "This is a workbook or an archive, not text. Save it as CSV, or unpack it.";
  }
  if (start.starts_with("\x1F\x8B"))
    return "This is compressed. Unpack it, or pipe it in and name the file -.";
  if (start.starts_with("version https://git-lfs.")) {
    return "This is only a Git LFS pointer. Fetch the file with `git lfs pull`.";
  }
  return nullptr;
}

}  // namespace

absl::Status LineError(uint64_t line, const std::string& message) {
  return absl::InvalidArgumentError(absl::StrCat("Line ", line, ": ", message));
}

absl::string_view Trim(absl::string_view text) {
  if (text.empty() || (absl::ascii_isgraph(text.front()) && absl::ascii_isgraph(text.back()))) return text;
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    text = absl::StripAsciiWhitespace(text);
    for (const char* blank : {"\u00A0", "\uFEFF", "\x1A"}) {
      text = absl::StripSuffix(absl::StripPrefix(text, blank), blank);
    }
  }
  return text;
}

absl::StatusOr<std::unique_ptr<TextReader>> TextReader::Open(const std::string& path, std::string encoding) {
  std::unique_ptr<TextReader> reader(new TextReader);
  reader->file_ = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  if (reader->file_ == nullptr) return absl::NotFoundError(CannotRead());
  std::error_code error;
  if (const uint64_t size = std::filesystem::file_size(path, error); !error) reader->size_ = size;
  reader->ReadBytes();
  if (!reader->fault_.empty()) return absl::InvalidArgumentError(reader->fault_);
  const std::string& start = reader->bytes_;
  if (const char* other = OtherFormat(start)) return absl::InvalidArgumentError(other);

  if (encoding.empty()) {
    encoding = start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") ? "UTF-16" : "UTF-8";
  }
  iconv_t decoder = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(decoder) == -1) {
    return absl::InvalidArgumentError(
        absl::StrCat("There is no encoding \"", encoding, "\". `iconv --list` gives their names."));
  }
  reader->decoder_ = decoder;
  reader->encoding_ = std::move(encoding);
  if (reader->Ahead().substr(0, 3) == "\uFEFF") reader->next_ = 3;
  return reader;
}

TextReader::~TextReader() {
  if (decoder_) iconv_close(*decoder_);
  if (file_ != nullptr && file_ != stdin) std::fclose(file_);
}

bool TextReader::ReadLine(std::string& line) {
  line.clear();
  while (!AtEnd()) {
    const size_t end = std::min(text_.find('\n', next_), text_.size());
    line.append(text_, next_, end - next_);
    next_ = end;
    if (line.size() > kMaxRecordBytes) {
      fault_ = absl::StrCat("It is longer than ", FormatBytes(kMaxRecordBytes), ".");
      next_ = text_.size();
    } else if (end < text_.size()) {
      Advance();
      return true;
    }
  }
  return status_.ok() && !line.empty();
}

std::optional<double> TextReader::share_read() const {
  if (size_ == 0) return std::nullopt;
  return std::min(1.0, static_cast<double>(read_) / static_cast<double>(size_));
}

void TextReader::ReadBytes() {
  const size_t kept = bytes_.size();
  bytes_.resize(kChunkBytes);
  const size_t count = std::fread(&bytes_[kept], 1, kChunkBytes - kept, file_);
  if (std::ferror(file_) != 0) fault_ = CannotRead();
  bytes_.resize(kept + count);
  read_ += count;
}

bool TextReader::Fill() {
  text_.clear();
  next_ = 0;
  while (text_.empty() && fault_.empty()) {
    if (std::feof(file_) == 0) ReadBytes();
    if (bytes_.empty()) break;
    Decode();
  }
  if (text_.empty() && !fault_.empty()) status_ = LineError(line_, fault_);
  return !text_.empty();
}

void TextReader::Decode() {
  text_.resize(bytes_.size() + 16);
  char* from = bytes_.data();
  char* to = text_.data();
  size_t left = bytes_.size();
  size_t room = text_.size();
  const bool stopped = iconv(*decoder_, &from, &left, &to, &room) == static_cast<size_t>(-1);
  if (stopped && (errno == EILSEQ || (errno == EINVAL && std::feof(file_) != 0))) {
    fault_ =
        absl::StrCat("This is not ", encoding_,
                     " text. Save the file as UTF-8, or name its encoding, as in --encoding windows-1252.");
  }
  bytes_.erase(0, bytes_.size() - left);

  size_t size = 0;
  for (const char letter : std::string_view(text_.data(), to)) {
    if (letter == '\0') {
      fault_ =
          "It has a zero byte, so it is not text, or is UTF-16 with no byte-order mark. Save it as UTF-8.";
      break;
    }
    if (letter != '\n' || !after_return_) text_[size++] = letter == '\r' ? '\n' : letter;
    after_return_ = letter == '\r';
  }
  text_.resize(size);
}

}  // namespace vicinity::cli
