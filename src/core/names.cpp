#include "core/names.hpp"

// The EVP interface that replaces SHA256_Init spends over a millisecond starting up.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <array>
#include <boost/endian/conversion.hpp>
#include <utility>

#include "core/failure.hpp"
#include "core/text.hpp"

namespace pgsolo {

void check_name(std::string_view text, std::string_view what) {
  if (text.empty()) throw BadInput(fmt::format("{} is empty; is a shell variable unset?", what));
  if (text.size() > longest_name) {
    throw BadInput(fmt::format("{} is too long: {} bytes, and the limit is {}", what, text.size(),
                               longest_name));
  }
  for (std::string_view rest = text; !rest.empty();) {
    const Character next = first_character(rest);
    if (!next.valid) throw BadInput(fmt::format("{} {} is not valid UTF-8", what, in_quotes(text)));
    if (is_control(next.code)) {
      throw BadInput(
          fmt::format("{} {} has a control character; remove it", what, in_quotes(text)));
    }
    rest.remove_prefix(next.size);
  }
}

std::vector<std::string> mail_addresses(std::string_view list) {
  std::vector<std::string> addresses = split(replace_all(list, ",", " "), ' ');
  std::erase(addresses, "");
  for (const std::string& address : addresses) {
    if (address.find_first_of("-/:") == 0 ||
        address.find_first_of("|<>\"\\") != std::string::npos || printable(address) != address)
      throw BadInput(fmt::format("{} is not a plain mail address", in_quotes(address)));
  }
  return addresses;
}

TaskName::TaskName(std::string text) : text_(std::move(text)) {
  check_name(text_, "the task name");
}

std::string namespace_prefix(std::string_view name_space) {
  check_name(name_space, "the namespace");
  if (name_space == "/") return "";
  return fmt::format("{}{}", name_space, name_space.ends_with('/') ? "" : "/");
}

TaskName qualify(const std::string& prefix, const std::string& name) {
  TaskName given(name);
  return name.starts_with(prefix) ? given : TaskName(prefix + name);
}

std::vector<std::string> freeze_keys(std::string_view name) {
  std::vector<std::string> keys{std::string(freeze_mark)};
  for (std::size_t at = 0; (at = name.find('/', at)) != std::string_view::npos;)
    keys.push_back(fmt::format("{}{}", freeze_mark, name.substr(0, ++at)));
  return keys;
}

LockKey LockKey::of(const TaskName& task) {
  return LockKey(std::to_string(static_cast<std::int64_t>(hash64(task.str()))));
}

LockKey LockKey::parse(std::string_view text) {
  const std::vector<std::string> parts = split(text, ',');
  std::vector<std::string> numbers;
  for (const std::string& part : parts) {
    const std::optional<std::int64_t> number = parse_integer(trim(part));
    if (!number || parts.size() > 2 ||
        (parts.size() == 2 && !std::in_range<std::int32_t>(*number))) {
      throw BadInput(
          fmt::format("{} is not a lock key; give one 64-bit integer, two 32-bit integers as A,B, "
                      "or the word hashtext",
                      in_quotes(text)));
    }
    numbers.push_back(std::to_string(*number));
  }
  return LockKey(join(numbers, ","));
}

std::uint64_t hash64(std::string_view text) {
  SHA256_CTX context;
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256_Init(&context);
  SHA256_Update(&context, text.data(), text.size());
  SHA256_Final(digest.data(), &context);
  return boost::endian::load_big_u64(digest.data());
}

std::string to_hex(std::uint64_t value) { return fmt::format("{:016x}", value); }

}  // namespace pgsolo
