// The probe's `set NAME VALUE` lines.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "vicinity/vicinity.hpp"

namespace vicinity::cli {

struct ViewerSetup {
  ViewerSettings settings;
  Rule rule;
};

enum class SettingOwner { kViewer, kRule, kClient };

// Changes the named field of `viewer` or of `client`, and says which. Whether the value is one that the SDK
// accepts is left to the SDK.
absl::StatusOr<SettingOwner> ParseSetting(const std::string& name, const std::string& value,
                                          ViewerSetup& viewer, Settings& client);

}  // namespace vicinity::cli
