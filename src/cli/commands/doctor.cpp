#include <algorithm>

#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/table.hpp"

namespace pgsolo::cli {
namespace {

std::string finding_text(const report::Finding& finding) {
  constexpr std::size_t level_width = 9;
  constexpr std::size_t lead_width = 25;
  Colour colour = finding.severity == report::Severity::ok ? Colour::green : Colour::yellow;
  if (finding.severity == report::Severity::error) colour = Colour::red;
  std::string lead(name_of(finding.severity));
  lead.resize(level_width, ' ');
  lead += finding.id;
  lead.resize(lead_width, ' ');
  const std::string lines = wrap(lead, printable(finding.message), screen_width());
  std::string text = paint(lines.substr(0, level_width), colour) + lines.substr(level_width);
  // A fix breaks only at blanks, so SQL can still be pasted.
  if (!finding.fix.empty()) text += wrap("    fix: ", printable(finding.fix), screen_width());
  return text;
}

}  // namespace

int doctor_command(const Context& context) {
  const bool json = context.options.flag("json");
  const bool pooled = context.options.flag("pooled");
  pg::Session session = context.connect(pg::Access::read);
  const std::vector<report::Finding> findings =
      report::diagnose(store::read_checkup(session), pooled);
  std::string text;
  for (const report::Finding& finding : findings) text += finding_text(finding);
  print(json ? findings_json(findings) : text);
  const auto is_error = [](const report::Finding& finding) {
    return finding.severity == report::Severity::error;
  };
  return std::any_of(findings.begin(), findings.end(), is_error) ? exit_code::check_failed
                                                                 : exit_code::ok;
}

}  // namespace pgsolo::cli
