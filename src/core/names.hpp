#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pgsolo {

inline constexpr std::size_t longest_name = 200;

/// Throws BadInput unless `text` is 1 to 200 bytes of UTF-8 with no control character.
/// `what` is how the message refers to it, such as "the once-key".
void check_name(std::string_view text, std::string_view what);

/// The addresses of a list with commas or blanks. Throws BadInput for one that sendmail would take
/// for an option, a file or a program.
std::vector<std::string> mail_addresses(std::string_view list);

class TaskName {
 public:
  /// Throws BadInput.
  explicit TaskName(std::string text);
  [[nodiscard]] const std::string& str() const { return text_; }

 private:
  std::string text_;
};

/// How the names in a namespace start: "prod/". The namespace "/" is none, and gives nothing.
/// Throws BadInput.
std::string namespace_prefix(std::string_view name_space);

/// With the prefix in front, unless it has that already. Throws BadInput.
TaskName qualify(const std::string& prefix, const std::string& name);

/// A freeze is the pause of a row of `pgsolo.task` that has no name, and this in front of its
/// namespace's prefix for a key.
inline constexpr std::string_view freeze_mark = "all:";

/// The keys of the freezes that would cover this task, or this prefix.
std::vector<std::string> freeze_keys(std::string_view name);

/// An advisory lock key: one bigint or two ints, which PostgreSQL keeps apart.
class LockKey {
 public:
  /// The first 8 bytes of the name's SHA-256, big-endian and signed. This never changes.
  static LockKey of(const TaskName& task);

  /// Reads `N` or `A,B`. Throws BadInput.
  static LockKey parse(std::string_view text);

  /// The canonical `N` or `A,B`, by which the ledger knows the key.
  [[nodiscard]] const std::string& str() const { return text_; }

  bool operator==(const LockKey&) const = default;

 private:
  explicit LockKey(std::string text) : text_(std::move(text)) {}
  std::string text_;
};

/// A fencing token. It grows with every run of a task.
enum class Token : std::int64_t { none = 0 };

inline std::int64_t value_of(Token token) { return static_cast<std::int64_t>(token); }

/// Made by the client, so that it can find a run whose commit went unanswered.
struct RunId {
  std::string text;
  bool operator==(const RunId&) const = default;
};

/// The first 8 bytes of the text's SHA-256, big-endian.
std::uint64_t hash64(std::string_view text);

/// 16 hexadecimal digits.
std::string to_hex(std::uint64_t value);

}  // namespace pgsolo
