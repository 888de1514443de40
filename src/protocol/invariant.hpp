#pragma once

#include <stdexcept>

/// Checked in every build. It throws, since the library must not abort its caller, and nothing in
/// the protocol catches a logic_error.
#define PGSOLO_INVARIANT(condition) \
  ((condition) ? void() : throw std::logic_error("pgsolo invariant: " #condition))
