#pragma once

#include "vicinity/vicinity.h"

namespace vicinity::culling {

// Stands in for absl::Status, which allocates. The message is a constant.
struct [[nodiscard]] Outcome {
  vic_result code = VIC_OK;
  const char* message = "";

  bool ok() const { return code == VIC_OK; }
};

inline Outcome Invalid(const char* message) { return {VIC_ERROR_INVALID_ARGUMENT, message}; }
inline Outcome Full(const char* message) { return {VIC_ERROR_OUT_OF_MEMORY, message}; }

}  // namespace vicinity::culling
