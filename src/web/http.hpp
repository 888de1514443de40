#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/failure.hpp"

namespace pgsolo::web {

enum class Code : unsigned {
  ok = 200,
  redirect = 307,
  bad_request = 400,
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  body_too_large = 413,
  head_too_large = 431,
  internal = 500,
  unavailable = 503,
};

/// A GET or a HEAD. The server refuses all others.
struct Request {
  std::string target;
  std::string host;
  std::string authorization;
};

struct Response {
  Code code = Code::ok;
  std::string_view type = "text/plain; charset=utf-8";
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers;

  static Response text(Code code, const std::string& line) {
    return {.code = code, .body = line + '\n'};
  }
};

/// To be called once, from any thread. Several clients may share a response.
using Reply = std::function<void(std::shared_ptr<const Response>)>;

class NotFound : public BadInput {
 public:
  using BadInput::BadInput;
};

}  // namespace pgsolo::web
