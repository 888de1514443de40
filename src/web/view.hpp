// The only face of Mustache.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace pgsolo::web {

/// The values for a template. All text is made printable and escaped when it is rendered.
class View {
 public:
  View();
  View(View&& other) noexcept;
  View& operator=(View&& other) noexcept;
  ~View();

  /// As a section, empty text counts as false.
  View& set(const std::string& name, std::string_view text);
  View& show(const std::string& name, bool shown);

  /// Adds to a list, and shows the section `NAME?`.
  View& add(const std::string& name, const View& item);

  /// The page with this file of web/files as its body.
  [[nodiscard]] std::string render(std::string_view body) const;

 private:
  struct Values;
  std::unique_ptr<Values> values_;
};

/// A file of web/files, which are built in.
std::optional<std::string_view> find_file(std::string_view name);

}  // namespace pgsolo::web
