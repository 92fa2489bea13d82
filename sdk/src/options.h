// The defaults of the option structs, and their checks.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "proto/object.h"
#include "proto/reach.h"
#include "vicinity/vicinity.h"

namespace vicinity::sdk {

vic_client_options DefaultClientOptions();
vic_settings DefaultSettings();
vic_viewer_settings DefaultViewerSettings();
vic_rule DefaultRule();
ObjectRule DefaultObjectRule();

// Each takes a caller's struct, of any version. Null is an error.
absl::StatusOr<vic_client_options> ReadClientOptions(const vic_client_options* given);
absl::StatusOr<vic_settings> ReadSettings(const vic_settings* given);
absl::StatusOr<Reach> ReadViewerSettings(const vic_viewer_settings* given);
absl::StatusOr<std::vector<ObjectRule>> ReadRules(const vic_rule* given, size_t count);

vic_viewer_settings ToViewerSettings(const Reach& reach);

}  // namespace vicinity::sdk
