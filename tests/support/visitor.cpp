#include "support/visitor.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

namespace pgsolo::test {

Visitor::Visitor(int port)
    : socket_(os::check(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket")) {
  const sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(static_cast<std::uint16_t>(port)),
                            .sin_addr = {htonl(INADDR_LOOPBACK)}};
  os::check(::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
            "connect");
}

bool Visitor::send(const std::string& bytes) const {
  return ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

bool Visitor::fill() {
  if (os::wait_readable({socket_.get()}, os::now() + forever) < 0)
    throw std::runtime_error("waited in vain for an answer");
  std::array<char, 65536> bytes{};
  const ssize_t size = ::recv(socket_.get(), bytes.data(), bytes.size(), 0);
  if (size > 0) input_.append(bytes.data(), static_cast<std::size_t>(size));
  return size > 0;
}

Answer Visitor::receive(bool with_body) {
  while (!contains(input_, "\r\n\r\n")) {
    if (!fill()) return {};
  }
  Answer answer{std::stoi(input_.substr(input_.find(' '), 5)),
                input_.substr(0, input_.find("\r\n\r\n") + 4)};
  constexpr std::string_view field = "content-length:";
  const std::size_t length =
      with_body ? std::stoul(answer.head.substr(lowercase(answer.head).find(field) + field.size()))
                : 0;
  while (input_.size() < answer.head.size() + length) {
    if (!fill()) return {};
  }
  answer.body = input_.substr(answer.head.size(), length);
  input_.erase(0, answer.head.size() + length);
  return answer;
}

std::string request_for(const std::string& target, const std::string& headers) {
  return fmt::format("GET {} HTTP/1.1\r\n{}\r\n", target, headers);
}

Answer ask(int port, const std::string& request) {
  Visitor visitor(port);
  visitor.send(request);
  return visitor.receive(!request.starts_with("HEAD"));
}

int port_of(const Process& server) {
  server.await_output("/\n");
  const std::string log = server.err();
  return std::stoi(log.substr(log.rfind(':', log.find("/\n")) + 1));
}

}  // namespace pgsolo::test
