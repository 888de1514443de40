#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.hpp"
#include "pg/link.hpp"

namespace pgsolo::pg {

/// One row of a result, by column name. NULL reads as empty, zero or false, or as nothing from
/// the `maybe` forms.
class Row {
 public:
  Row(std::shared_ptr<const Table> table, std::size_t index)
      : table_(std::move(table)), index_(index) {}

  [[nodiscard]] const std::optional<std::string>& maybe_text(std::string_view column) const;
  [[nodiscard]] std::optional<std::int64_t> maybe_integer(std::string_view column) const;
  [[nodiscard]] std::optional<WallTime> maybe_time(std::string_view column) const;

  [[nodiscard]] std::string text(std::string_view column) const {
    return maybe_text(column).value_or("");
  }
  [[nodiscard]] std::int64_t integer(std::string_view column) const {
    return maybe_integer(column).value_or(0);
  }
  [[nodiscard]] WallTime time(std::string_view column) const {
    return maybe_time(column).value_or(WallTime{});
  }
  [[nodiscard]] Duration duration(std::string_view column) const {
    return Duration{integer(column)};
  }
  [[nodiscard]] bool flag(std::string_view column) const { return maybe_text(column) == "t"; }

 private:
  std::shared_ptr<const Table> table_;
  std::size_t index_;
};

using Rows = std::vector<Row>;

Rows to_rows(Table table);

}  // namespace pgsolo::pg
