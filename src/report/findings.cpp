#include "core/text.hpp"
#include "report/table.hpp"
#include "report/text.hpp"

namespace pgsolo::report {
namespace {

std::string finding_text(const Finding& finding) {
  constexpr std::size_t level_width = 9;
  constexpr std::size_t lead_width = 25;
  Colour colour = finding.severity == Severity::ok ? Colour::green : Colour::yellow;
  if (finding.severity == Severity::error) colour = Colour::red;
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

std::string findings_text(const std::vector<Finding>& findings) {
  std::string text;
  for (const Finding& finding : findings) text += finding_text(finding);
  return text;
}

}  // namespace pgsolo::report
