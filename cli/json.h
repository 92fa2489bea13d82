// A narrow face on nlohmann-json, whose header is slow to compile.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <utility>

namespace vicinity::cli {

// A value to print. An object keeps its fields in the order in which they were set.
class Json {
 public:
  // NOLINTBEGIN(google-explicit-constructor): values are written as plain literals.
  Json(std::nullptr_t);
  Json(bool value);
  Json(int64_t value);
  Json(uint64_t value);
  template <std::integral T>
  Json(T value) : Json(static_cast<std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>(value)) {}
  // Printed so that it reads back exactly; as null if it is not finite.
  Json(double value);
  Json(const std::string& text);
  Json(const char* text) : Json(std::string(text)) {}
  // NOLINTEND(google-explicit-constructor)
  Json(const Json& other);
  Json& operator=(Json other);
  ~Json();

  static Json Object(std::initializer_list<std::pair<const char*, Json>> fields = {});
  static Json Array(std::initializer_list<Json> elements = {});

  // For an object.
  void Set(const std::string& name, Json value);
  void SetAll(const Json& object);
  // For an array.
  void Append(Json element);

  // One line, with its newline. Bytes that are not UTF-8 become U+FFFD.
  std::string Line() const;

 private:
  std::unique_ptr<nlohmann::ordered_json> value_;
};

}  // namespace vicinity::cli
