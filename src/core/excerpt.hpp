#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pgsolo {

/// Some bytes of a stream, and where in it they stood.
struct Block {
  std::int64_t position = 0;
  std::string bytes;
};

/// The start and the end of a stream of any length: a quarter of the limit, and the rest.
class Excerpt {
 public:
  explicit Excerpt(std::int64_t limit);

  void append(std::string_view bytes);

  /// Of the whole stream.
  [[nodiscard]] std::int64_t size() const { return size_; }

  /// What is left out, from the first up to the second.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> gap() const;

  /// Those that reach beyond `from`, and the last in any case. A block keeps its position as the
  /// stream grows, and there are at most 64.
  [[nodiscard]] std::vector<Block> blocks(std::int64_t from = 0) const;

 private:
  std::int64_t limit_;
  std::int64_t block_size_;
  std::int64_t head_size_;
  std::int64_t size_ = 0;
  std::string head_;
  /// It ends where the stream does, and may begin inside the gap.
  std::string tail_;
};

/// The blocks' bytes from `position` on, with a line for each part that is missing. It moves
/// `position` to their end.
std::string stitch(const std::vector<Block>& blocks, std::int64_t& position);
std::string stitch(const Excerpt& excerpt);

/// Reads `4096`, `64K` or `1M`, also as `64kb` or `1 MiB`. Throws BadInput.
std::int64_t parse_size(std::string_view text);

}  // namespace pgsolo
