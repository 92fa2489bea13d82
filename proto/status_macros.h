#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#define VIC_RETURN_IF_ERROR(expression)                                              \
  do {                                                                               \
    if (absl::Status vic_status = (expression); !vic_status.ok()) return vic_status; \
  } while (false)

#define VIC_JOIN_TOKENS(a, b) a##b
#define VIC_JOIN(a, b) VIC_JOIN_TOKENS(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define VIC_ASSIGN_OR_RETURN(target, expression)                                              \
  auto VIC_JOIN(vic_result_, __LINE__) = (expression);                                        \
  if (!VIC_JOIN(vic_result_, __LINE__).ok()) return VIC_JOIN(vic_result_, __LINE__).status(); \
  target = *std::move(VIC_JOIN(vic_result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)
