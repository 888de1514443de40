#include "web/view.hpp"

#include <algorithm>
#include <array>
#include <kainjow/mustache.hpp>

#include "core/text.hpp"

namespace pgsolo::web {
namespace {

namespace mustache = kainjow::mustache;

constexpr auto files = std::to_array<std::pair<std::string_view, std::string_view>>({
#include "files.inc"
});

}  // namespace

std::optional<std::string_view> find_file(std::string_view name) {
  const auto* found = std::find_if(files.begin(), files.end(),
                                   [name](const auto& file) { return file.first == name; });
  return found == files.end() ? std::nullopt : std::optional(found->second);
}

struct View::Values {
  mustache::data data;
};

View::View() : values_(std::make_unique<Values>()) {}
View::View(View&& other) noexcept = default;
View& View::operator=(View&& other) noexcept = default;
View::~View() = default;

View& View::set(const std::string& name, std::string_view text) {
  values_->data[name] =
      text.empty() ? mustache::data(false) : mustache::data(printable_lines(text));
  return *this;
}

View& View::show(const std::string& name, bool shown) {
  values_->data[name] = mustache::data(shown);
  return *this;
}

View& View::add(const std::string& name, const View& item) {
  if (values_->data.get(name) == nullptr) {
    values_->data[name] = mustache::data(mustache::data::type::list);
    show(name + '?', true);
  }
  values_->data[name].push_back(item.values_->data);
  return *this;
}

std::string View::render(std::string_view body) const {
  std::string text =
      replace_all(find_file("layout.html").value_or(""), "{{>body}}", find_file(body).value_or(""));
  // The library would parse a partial again for each row.
  for (const auto& [name, part] : files)
    text = replace_all(text, fmt::format("{{{{>{}}}}}", name), part);
  mustache::mustache page(text);
  std::string html;
  page.render(values_->data, [&html](const std::string& piece) { html += piece; });
  if (!page.is_valid()) throw std::logic_error(fmt::format("{}: {}", body, page.error_message()));
  return html;
}

}  // namespace pgsolo::web
