#pragma once

#include <optional>
#include <string>

namespace pgsolo::pg {

struct Url {
  /// As libpq reads it.
  std::string text;
  /// Whether it says that it leads to a transaction pooler.
  bool pooled = false;
};

/// Reads a database URL as applications' frameworks write it. Empty if the text is no URL. Throws
/// BadInput, with a message that shows at most a scheme or a parameter's name.
std::optional<Url> translate_url(const std::string& text);

}  // namespace pgsolo::pg
