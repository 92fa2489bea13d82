#pragma once

#include <string>

#include "cli/json.h"

namespace vicinity::cli {

// What was done, or in a dry run would be, in both forms.
struct ApplyReport {
  bool changed = false;
  Json json = Json::Object();
  std::string text;
  bool silent = false;  // There is nothing to say.
};

}  // namespace vicinity::cli
