#include "core/excerpt.hpp"

#include <algorithm>

#include "core/failure.hpp"
#include "core/text.hpp"

namespace pgsolo {
namespace {

std::size_t as_index(std::int64_t number) { return static_cast<std::size_t>(number); }

}  // namespace

Excerpt::Excerpt(std::int64_t limit)
    : limit_(limit),
      block_size_(std::max<std::int64_t>(1, limit / 32)),
      head_size_(limit / 4 / block_size_ * block_size_) {}

void Excerpt::append(std::string_view bytes) {
  size_ += std::ssize(bytes);
  const std::string_view start = bytes.substr(0, as_index(head_size_) - head_.size());
  head_ += start;
  tail_ += bytes.substr(start.size());
  if (std::ssize(tail_) > 2 * limit_) tail_.erase(0, tail_.size() - as_index(limit_));
}

std::pair<std::int64_t, std::int64_t> Excerpt::gap() const {
  const std::int64_t excess = std::max<std::int64_t>(0, size_ - limit_);
  return {head_size_, head_size_ + (excess + block_size_ - 1) / block_size_ * block_size_};
}

std::vector<Block> Excerpt::blocks(std::int64_t from) const {
  if (size_ == 0) return {Block{}};
  std::vector<Block> blocks;
  const auto [gap_start, gap_end] = gap();
  for (std::int64_t at = std::min(from, size_ - 1) / block_size_ * block_size_; at < size_;
       at += block_size_) {
    if (at >= gap_start) at = std::max(at, gap_end);
    blocks.push_back({at, at < head_size_ ? head_.substr(as_index(at), as_index(block_size_))
                                          : tail_.substr(tail_.size() - as_index(size_ - at),
                                                         as_index(block_size_))});
  }
  return blocks;
}

std::string stitch(const std::vector<Block>& blocks, std::int64_t& position) {
  std::string text;
  for (const Block& block : blocks) {
    if (block.position > position) {
      text += fmt::format("{}[pgsolo: {} left out]\n", text.ends_with('\n') ? "" : "\n",
                          counted(block.position - position, "byte"));
      position = block.position;
    }
    if (position - block.position >= std::ssize(block.bytes)) continue;
    text += block.bytes.substr(as_index(position - block.position));
    position = block.position + std::ssize(block.bytes);
  }
  return text;
}

std::string stitch(const Excerpt& excerpt) {
  std::int64_t position = 0;
  return stitch(excerpt.blocks(), position);
}

std::int64_t parse_size(std::string_view text) {
  const std::string word = lowercase(trim(text));
  const std::size_t digits = std::min(word.find_first_not_of("0123456789"), word.size());
  const std::string_view unit = trim(std::string_view(word).substr(digits));
  const std::optional<std::int64_t> count =
      digits < 10 ? parse_integer(word.substr(0, digits)) : std::nullopt;
  unsigned shift = 0;
  for (const char* names : {" b", "k kb kib", "m mb mib", "g gb gib"}) {
    if (count && contains(split(names, ' '), unit)) return *count << shift;
    shift += 10;
  }
  throw BadInput(fmt::format("{} is not a size; write one like 4096, 64K or 1M", in_quotes(text)));
}

}  // namespace pgsolo
