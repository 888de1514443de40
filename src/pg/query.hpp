#pragma once

#include <concepts>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/names.hpp"
#include "core/time.hpp"

namespace pgsolo::pg {

/// Something to put in a statement. It gets there as a quoted literal, or as NULL.
class Value {
 public:
  // NOLINTBEGIN(google-explicit-constructor): values are written as plain lists
  Value(std::string text) : text_(std::move(text)) {}
  Value(std::string_view text) : text_(text) {}
  Value(const char* text) : text_(text) {}
  Value(std::integral auto number) : text_(std::to_string(number)) {}
  Value(Duration duration) : Value(duration.count()) {}
  Value(Token token) : Value(value_of(token)) {}
  Value(const RunId& id) : text_(id.text) {}
  Value(WallTime time);
  Value(const std::vector<std::string>& array);
  template <typename Inner>
  Value(const std::optional<Inner>& maybe) : text_(maybe ? Value(*maybe).text_ : std::nullopt) {}
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] const std::optional<std::string>& text() const { return text_; }

 private:
  std::optional<std::string> text_;
};

Value null_if_empty(const std::string& text);

/// An array, with one field of each item.
template <typename Items, typename Field>
Value column(const Items& items, const Field& field) {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const auto& item : items)
    texts.push_back(Value(std::invoke(field, item)).text().value_or(""));
  return texts;
}

using Values = std::map<std::string, Value, std::less<>>;

/// One statement, with `:'name'` where a value goes, as in psql. The text never comes from a user.
/// The build makes one from each file of a folder named sql.
struct Statement {
  /// The server's views show it as a comment.
  std::string_view label;
  std::string_view text;
};

enum class Use {
  seldom,
  often,  ///< worth preparing
  hint,   ///< a notification: if its transaction fails, that is run again without it
};

struct Query {
  Statement statement;
  Values values;
  Use use = Use::seldom;
};

/// For what takes no values and has no file, such as LISTEN. The text must outlive the query.
inline Query utility(std::string_view text) { return {{.text = text}}; }

/// The statement's text, with each `:'name'` replaced by what `render` makes of that name.
std::string expand(const Statement& statement,
                   const std::function<std::string(std::string_view)>& render);

/// One statement that gives each row of `main` with each of `extra`, or with NULLs if that has
/// none. So the two take one round trip, and see the same moment.
std::string side_by_side(std::string_view main, std::string_view extra);

/// A name as SQL spells an identifier.
std::string quote_identifier(std::string_view name);

}  // namespace pgsolo::pg
