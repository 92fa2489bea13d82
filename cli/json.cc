#include "cli/json.h"

#include <nlohmann/json.hpp>

namespace vicinity::cli {

using Value = nlohmann::ordered_json;

Json::Json(std::nullptr_t) : value_(std::make_unique<Value>()) {}
Json::Json(bool value) : value_(std::make_unique<Value>(value)) {}
Json::Json(int64_t value) : value_(std::make_unique<Value>(value)) {}
Json::Json(uint64_t value) : value_(std::make_unique<Value>(value)) {}
Json::Json(double value) : value_(std::make_unique<Value>(value)) {}
Json::Json(const std::string& text) : value_(std::make_unique<Value>(text)) {}
Json::Json(const Json& other) : value_(std::make_unique<Value>(*other.value_)) {}
Json::~Json() = default;

Json& Json::operator=(Json other) {
  value_.swap(other.value_);
  return *this;
}

Json Json::Object(std::initializer_list<std::pair<const char*, Json>> fields) {
  Json object = nullptr;
  *object.value_ = Value::object();
  for (const auto& [name, value] : fields) object.Set(name, value);
  return object;
}

Json Json::Array(std::initializer_list<Json> elements) {
  Json array = nullptr;
  *array.value_ = Value::array();
  for (const Json& element : elements) array.Append(element);
  return array;
}

void Json::Set(const std::string& name, Json value) { (*value_)[name] = std::move(*value.value_); }

void Json::SetAll(const Json& object) { value_->update(*object.value_); }

void Json::Append(Json element) { value_->push_back(std::move(*element.value_)); }

std::string Json::Line() const {
  return value_->dump(-1, ' ', false, Value::error_handler_t::replace) + "\n";
}

}  // namespace vicinity::cli
