#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "cli/objects/object_fields.h"
#include "cli/objects/object_reader.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

using Json = nlohmann::json;

// What a key sets: `count` columns from `first` on. More than one are written as an array of numbers.
struct Target {
  Column first = Column::kId;
  size_t count = 0;
};

// Remembers what the keys of a file mean, as they come again on every line.
class Keys {
 public:
  Target Find(const std::string& key) {
    if (const auto known = targets_.find(key); known != targets_.end()) return known->second;
    const Target target = Interpret(key);
    if (targets_.size() < kMaxRemembered && key.size() < kMaxRemembered) {
      targets_[key] = target;
      if (target.count == 0) ignored_.push_back(key);
    }
    return target;
  }

  const std::vector<std::string>& ignored() const { return ignored_; }

 private:
  static constexpr size_t kMaxRemembered = 1024;

  static Target Interpret(const std::string& key) {
    if (const std::optional<Column> column = ColumnNamed(key)) return {*column, 1};
    const std::string name = PlainName(key);
    if (name == "position") return {Column::kX, 3};
    if (name == "halfextents") return {Column::kHalfX, 3};
    if (name == "orientation") return {Column::kQx, 4};
    return {};
  }

  absl::flat_hash_map<std::string, Target> targets_;
  std::vector<std::string> ignored_;
};

// The text as the parser takes it: up to `room` characters, and none beyond the value that it wants.
struct Cursor {
  // NOLINTBEGIN(readability-identifier-naming): the standard's names.
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = char;
  // NOLINTEND(readability-identifier-naming)

  char operator*() const { return text->Peek(); }
  Cursor& operator++() {
    text->Advance();
    --*room;
    return *this;
  }
  // Any other cursor is the end.
  bool operator==(const Cursor& /*end*/) const { return *room == 0 || text->AtEnd(); }

  TextReader* text;
  size_t* room;
};

// Takes the parser's events for one object. Each returns false to end the parse.
class Handler final : public nlohmann::json_sax<Json> {
 public:
  Handler(ObjectBuilder& builder, Keys& keys, uint64_t line) : builder_(builder), keys_(keys), line_(line) {}

  const absl::Status& status() const { return status_; }
  const std::string& syntax_error() const { return syntax_error_; }

  bool null() override { return ignoring() || depth_ == 1 || Refuse("null"); }
  bool boolean(bool value) override { return ignoring() || Refuse(value ? "true" : "false"); }
  bool number_integer(int64_t value) override { return Whole(value); }
  bool number_unsigned(uint64_t value) override { return Whole(value); }
  bool number_float(double value, const std::string& text) override {
    if (ignoring()) return true;
    if (IsNumber(target_.first)) return Number(value);
    // Data frames write a column of whole numbers so, if it has a gap.
    return Text(absl::EndsWith(text, ".0") ? text.substr(0, text.size() - 2) : text);
  }
  bool string(std::string& text) override { return ignoring() || Text(text); }
  bool binary(binary_t& /*bytes*/) override { return false; }

  bool start_object(size_t /*size*/) override { return ++depth_ == 1 || ignoring() || Refuse("an object"); }
  bool end_object() override {
    --depth_;
    return true;
  }
  bool key(std::string& name) override {
    if (depth_ > 1) return true;
    key_ = name;
    target_ = keys_.Find(name);
    items_ = 0;
    const uint32_t bits = ((1U << target_.count) - 1) << static_cast<int>(target_.first);
    if ((seen_ & bits) != 0) status_ = LineError(line_, absl::StrCat(Quoted(name), " is given twice."));
    seen_ |= bits;
    return status_.ok();
  }

  bool start_array(size_t /*size*/) override {
    ++depth_;
    return ignoring() || (depth_ == 2 && (target_.count > 1 || IsList(target_.first))) || Refuse("an array");
  }
  bool end_array() override {
    --depth_;
    return target_.count <= 1 || items_ == target_.count || Refuse(absl::StrCat("one of ", items_));
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/, const Json::exception& error) override {
    // Its position is counted from this object, not from the start of the file.
    const std::string_view what = error.what();
    const size_t dash = what.find(" - ");
    syntax_error_ =
        PlainText(what.substr(dash != std::string_view::npos ? dash + 3 : what.find(' ') + 1), 200);
    return false;
  }

 private:
  bool ignoring() const { return target_.count == 0; }

  template <typename Integer>
  bool Whole(Integer value) {
    if (ignoring()) return true;
    return IsNumber(target_.first) ? Number(static_cast<double>(value)) : Text(absl::StrCat(value));
  }

  // Nothing if the key takes no such value.
  std::optional<Column> NextColumn() {
    if (target_.count == 1) return target_.first;
    if (depth_ == 1 || items_ == target_.count) return std::nullopt;
    return static_cast<Column>(static_cast<size_t>(target_.first) + items_++);
  }

  bool Number(double value) {
    const std::optional<Column> column = NextColumn();
    if (!column) return Refuse(depth_ == 1 ? "a number" : "a longer one");
    builder_.SetNumber(*column, value);
    return true;
  }

  bool Text(const std::string& text) {
    const std::optional<Column> column = NextColumn();
    if (!column) return Refuse(depth_ == 1 ? Quoted(text) : "a longer one");
    status_ = builder_.SetText(*column, text);
    return status_.ok();
  }

  bool Refuse(const std::string& found) {
    const std::string form = target_.count > 1 ? absl::StrCat("an array of ", target_.count, " numbers")
                             : IsNumber(target_.first) ? "a number"
                             : IsList(target_.first)   ? "an array of strings"
                                                       : "a string";
    status_ = LineError(line_, absl::StrCat(Quoted(key_), " takes ", form, ", not ", found, "."));
    return false;
  }

  ObjectBuilder& builder_;
  Keys& keys_;
  uint64_t line_;
  size_t depth_ = 0;
  std::string key_;
  Target target_;
  size_t items_ = 0;
  uint32_t seen_ = 0;  // A bit for each column.
  absl::Status status_;
  std::string syntax_error_;
};

class JsonObjects final : public ObjectReader {
 public:
  JsonObjects(TextReader& text, DecimalMark mark) : text_(text), numbers_(mark) {}

  absl::StatusOr<std::optional<uint64_t>> Next(v1::Object& object) override {
    VIC_ASSIGN_OR_RETURN(const bool found, SkipToObject());
    if (!found) return std::nullopt;
    const uint64_t line = text_.line();
    ObjectBuilder builder(object, numbers_, line);
    Handler handler(builder, keys_, line);
    size_t room = kMaxRecordBytes;
    const Cursor cursor = {&text_, &room};
    if (!Json::sax_parse(cursor, cursor, &handler, Json::input_format_t::json, /*strict=*/false,
                         /*ignore_comments=*/true)) {
      VIC_RETURN_IF_ERROR(text_.status());
      VIC_RETURN_IF_ERROR(handler.status());
      if (room == 0)
        return LineError(line, absl::StrCat("It is longer than ", FormatBytes(kMaxRecordBytes), "."));
      // One line on is where a line that is cut short shows.
      const std::string where = text_.line() > line + 1 ? absl::StrCat(" by line ", text_.line()) : "";
      return LineError(line,
                       absl::StrCat("This is not valid JSON", where, ": ", handler.syntax_error(), "."));
    }
    VIC_RETURN_IF_ERROR(builder.Finish());
    return line;
  }

  std::vector<std::string> Warnings() const override {
    if (keys_.ignored().empty()) return {};
    return {IgnoredWarning("key", keys_.ignored())};
  }

  const char* format() const override { return "json"; }

 private:
  // Passes blanks, comments, and the punctuation of an array around the objects.
  absl::StatusOr<bool> SkipToObject() {
    while (!text_.AtEnd()) {
      const char next = text_.Peek();
      if (next == '{') return true;
      if (next == (array_line_ == 0 ? '[' : ']')) {
        array_line_ = next == '[' ? text_.line() : 0;
      } else if (next != ',' && !absl::ascii_isspace(next)) {
        VIC_RETURN_IF_ERROR(SkipOther());
        continue;
      }
      text_.Advance();
    }
    VIC_RETURN_IF_ERROR(text_.status());
    if (array_line_ == 0) return false;
    return LineError(array_line_, "The array that begins here does not end. Is the file cut short?");
  }

  absl::Status SkipOther() {
    const uint64_t line = text_.line();
    std::string word;
    for (; !text_.AtEnd() && text_.Peek() != '{' && text_.Peek() != '\n' && word.size() < 256;
         text_.Advance()) {
      word += text_.Peek();
    }
    const absl::string_view content = Trim(word);
    if (content.empty()) return absl::OkStatus();
    if (content[0] != '#' && !absl::StartsWith(content, "//")) {
      return LineError(line,
                       absl::StrCat(Quoted(content), R"( is not an object such as {"id": "cart", ...}.)"));
    }
    text_.ReadLine(word);
    return text_.status();
  }

  TextReader& text_;
  NumberReader numbers_;
  Keys keys_;
  uint64_t array_line_ = 0;  // 0 outside an array.
};

}  // namespace

std::unique_ptr<ObjectReader> ReadJsonObjects(TextReader& text, DecimalMark mark) {
  return std::make_unique<JsonObjects>(text, mark);
}

}  // namespace vicinity::cli
