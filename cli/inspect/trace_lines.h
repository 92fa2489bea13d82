#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "cli/json.h"
#include "proto/item_key.h"
#include "vicinity/v1/trace.pb.h"

namespace vicinity::cli {

// Turns what the daemon records into the lines of a trace, in the words of the SDK.
class TraceLines {
 public:
  // Empty if the world has no such area.
  using AreaNamer = std::function<std::optional<std::string>(const ItemKey&)>;

  explicit TraceLines(AreaNamer name_area) : name_area_(std::move(name_area)) {}

  std::string Of(const v1::RecordResponse& record);
  // The last line.
  std::string End(double seconds);

  size_t steps() const { return steps_; }

 private:
  void Add(const char* what, const Json& fields);
  // From 1, in the order of their first mention. The client stays 0.
  uint64_t NumberOf(uint64_t viewer);
  void AddStart(const v1::RecordStart& start);
  void AddViewer(const v1::Viewer& viewer);

  const AreaNamer name_area_;
  std::string text_;
  double seconds_ = 0;
  size_t steps_ = 0;
  bool started_ = false;
  std::map<uint64_t, std::string> viewer_settings_;  // As last written.
  std::map<uint64_t, uint64_t> numbers_;
};

}  // namespace vicinity::cli
