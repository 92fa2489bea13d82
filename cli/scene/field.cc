#include "cli/scene/field.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "proto/text.h"

namespace vicinity::scene {
namespace {

constexpr int kMaxDepth = 64;
// Sums and small multiples of counts cannot overflow.
constexpr double kMaxCount = 0x1p40;

bool DeeperThan(const nlohmann::json& value, int depth) {
  return value.is_structured() &&
         (depth == 0 || std::any_of(value.begin(), value.end(),
                                    [&](const auto& part) { return DeeperThan(part, depth - 1); }));
}

}  // namespace

absl::Status Field::Fail(const std::string& problem) const {
  status_->Update(absl::InvalidArgumentError(PlainText(absl::StrCat(path_, " ", problem, "."))));
  return *status_;
}

Field Field::Child(const nlohmann::json* value, std::string path) const {
  Field child = *this;
  child.value_ = value != nullptr && !value->is_null() ? value : nullptr;
  child.path_ = std::move(path);
  return child;
}

bool Field::Is(bool fits, const std::string& wanted) const {
  if (value_ != nullptr && !fits) Fail("must be " + wanted).IgnoreError();
  return value_ != nullptr && fits;
}

Field Field::operator[](const std::string& key) const {
  const bool has = Is(*this && value_->is_object(), "an object") && value_->contains(key);
  return Child(has ? &value_->at(key) : nullptr, path_.empty() ? key : absl::StrCat(path_, ".", key));
}

Field Field::Required() const {
  if (value_ == nullptr) Fail("is missing").IgnoreError();
  return *this;
}

std::vector<std::string> Field::Keys() const {
  std::vector<std::string> keys;
  if (!Is(*this && value_->is_object(), "an object")) return keys;
  for (const auto& item : value_->items()) keys.push_back(item.key());
  return keys;
}

size_t Field::size() const { return Is(*this && value_->is_array(), "a list") ? value_->size() : 0; }

Field Field::At(size_t index) const {
  return Child(index < size() ? &value_->at(index) : nullptr, absl::StrCat(path_, "[", index, "]"))
      .Required();
}

Field Field::In(const Field& list) const {
  const uint64_t index = Count(UINT64_MAX);
  if (index < list.size()) return list.At(index);
  if (value_ != nullptr)
    Fail(absl::StrCat("names ", list.path_, "[", index, "], which the file does not have")).IgnoreError();
  return Child(nullptr, path_);
}

uint64_t Field::Count(uint64_t absent) const {
  const double number = *this && value_->is_number() ? value_->get<double>() : -1;
  const bool fits = number >= 0 && number <= kMaxCount && number == std::floor(number);
  return Is(fits, "a whole number from 0 to 2^40") ? static_cast<uint64_t>(number) : absent;
}

double Field::Number(double absent) const {
  const double number = *this && value_->is_number() ? value_->get<double>() : NAN;
  // The largest float, as some exporters print it, is a little larger.
  constexpr double kMost = std::numeric_limits<float>::max();
  return Is(std::isfinite(number), "a number") ? std::clamp(number, -kMost, kMost) : absent;
}

bool Field::Flag() const { return Is(*this && value_->is_boolean(), "true or false") && value_->get<bool>(); }

std::string Field::Text(const std::string& absent) const {
  return Is(*this && value_->is_string(), "a string") ? value_->get<std::string>() : absent;
}

void Field::Numbers(std::span<double> numbers) const {
  if (!Is(size() == numbers.size(), absl::StrCat("a list of ", numbers.size(), " numbers"))) return;
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = At(i).Number();
}

std::string Field::Json() const {
  const bool fits =
      Is(*this && !DeeperThan(*value_, kMaxDepth), absl::StrCat("at most ", kMaxDepth, " levels deep"));
  return fits && *value_ != nlohmann::json::object() ? value_->dump() : "";
}

std::string Field::Label(const std::string& noun) const {
  const std::string name = (*this)["name"].Text();
  return name.empty() ? path_ : absl::StrCat(noun, " \"", PlainText(name), "\"");
}

}  // namespace vicinity::scene
