#pragma once

#include <cstdint>
#include <glm/vec4.hpp>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace vicinity::scene {

// A place in a JSON document, which need not have a value. A read that finds the wrong thing notes an error
// that names the place, and gives a harmless value. So a run of reads needs one check of status() at its end.
class Field {
 public:
  // Both must outlive it and all that come from it. `status` keeps the first error.
  Field(const nlohmann::json& document, absl::Status& status) : value_(&document), status_(&status) {}

  explicit operator bool() const { return value_ != nullptr; }
  // Such as meshes[2].primitives[0].
  const std::string& path() const { return path_; }
  const absl::Status& status() const { return *status_; }
  // `problem` goes on from the path: "is missing". Returns status().
  absl::Status Fail(const std::string& problem) const;

  Field operator[](const std::string& key) const;
  Field Extension(const std::string& name) const { return (*this)["extensions"][name]; }
  Field Required() const;
  std::vector<std::string> Keys() const;
  // Of an array.
  size_t size() const;
  Field At(size_t index) const;
  // The element of `list` whose index this is.
  Field In(const Field& list) const;

  uint64_t Count(uint64_t absent = 0) const;
  double Number(double absent = 0) const;
  float Float(float absent = 0) const { return static_cast<float>(Number(absent)); }
  bool Flag() const;
  std::string Text(const std::string& absent = "") const;
  // Leaves them as they are if it has no value.
  void Numbers(std::span<double> numbers) const;
  template <int Size>
  glm::vec<Size, double> Vector(glm::vec<Size, double> vector) const {
    Numbers({&vector.x, Size});
    return vector;
  }
  // As JSON. Empty if it has no value or is an empty object.
  std::string Json() const;
  // For messages: mesh "Door", or its path if it has no name.
  std::string Label(const std::string& noun) const;

 private:
  Field Child(const nlohmann::json* value, std::string path) const;
  // Whether it has a value, and that `fits`.
  bool Is(bool fits, const std::string& wanted) const;

  const nlohmann::json* value_;
  absl::Status* status_;
  std::string path_;
};

}  // namespace vicinity::scene
