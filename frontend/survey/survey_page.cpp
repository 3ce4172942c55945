#include "frontend/survey/survey_page.h"

#include "runtime/output/visible_text.h"
#include "runtime/support/version.h"
#include "runtime/values/charset.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace mloadc {
namespace {

// A longer list is folded away.
constexpr size_t mostLinksShown = 4;
constexpr size_t mostMessagesShown = 5;

constexpr std::string_view pageHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; --rule: #d0d4da; --shade: #f4f5f7; --dim: #596270;
        --ready: #17692f; --partly: #855800; --blocked: #b3261e; }
@media (prefers-color-scheme: dark) {
  :root { --rule: #3d434c; --shade: #1f2329; --dim: #a2aab6; --ready: #6fd08c; --partly: #e6b84f; --blocked: #ff8f86; }
}
body { font: 15px/1.45 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem;
       overflow-wrap: anywhere; }
h1 { margin-bottom: 0; }
h2 { margin-top: 2.2rem; }
h3 { font-size: 1rem; margin: 0; }
.kind { margin-top: 1.2rem; }
nav a { margin-right: 1rem; }
table { border-collapse: collapse; }
th, td { text-align: left; vertical-align: top; padding: .3rem 1.2rem .3rem 0; border-bottom: 1px solid var(--rule); }
th, .number { overflow-wrap: normal; }
.wide { width: 100%; table-layout: fixed; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.total { font-weight: bold; }
pre, code { font: 13px/1.4 ui-monospace, monospace; }
pre { background: var(--shade); padding: .6rem; margin: .4rem 0; overflow-x: auto; }
pre span { white-space: pre-wrap; }
section { border-top: 1px solid var(--rule); padding: .6rem 0; }
section p { margin: .1rem 0; }
:target { outline: 2px solid var(--dim); outline-offset: 4px; }
summary { cursor: pointer; }
meter { width: 8rem; max-width: 15vw; }
.dim { color: var(--dim); font-weight: normal; }
.ready { color: var(--ready); }
.partly { color: var(--partly); }
.blocked { color: var(--blocked); }
</style>
)";

/// All that comes from a user's files goes through here.
std::string escaped(std::string_view text) {
  std::string html;
  for (const char symbol : withVisibleControls(isUtf8(text) ? std::string(text) : latinToUtf8(text), "\t\n")) {
    if (std::string_view("<>&\"'").find(symbol) == std::string_view::npos)
      html += symbol;
    else
      html += fmt::format("&#{};", static_cast<int>(symbol));
  }
  return html;
}

class PageWriter {
public:
  PageWriter(const Survey &survey, const Tally &tally) : survey(survey), tally(tally) {}

  std::string write(const std::string &subject) && {
    html = pageHead;
    put("<title>Survey of {0}</title>\n<h1>{1} of {2} script(s) are ready</h1>\n"
        "<p class=dim>A survey of {0} by mloadc {3}. Nothing was run.</p>\n",
        escaped(subject), tally.total.ready, tally.total.scripts, productVersion());
    put("<nav>{}<a href=#scripts>Scripts</a><a href=#tables>Tables</a></nav>\n",
        tally.blockers.empty() ? "" : "<a href=#blockers>What blocks the rest</a>");
    putUtilities();
    putBlockers();
    putUnexamined();
    if (!survey.schemaFindings.empty()) {
      put("<h2>Schema files</h2>\n");
      putFindings(survey.schemaFindings);
    }
    putScripts();
    putTables();
    return std::move(html += "</html>\n");
  }

private:
  template <typename... Values> void put(fmt::format_string<Values...> format, Values &&...values) {
    html += fmt::format(format, std::forward<Values>(values)...);
  }

  std::string linksTo(const std::vector<size_t> &scripts) const {
    std::string links;
    for (const size_t script : scripts)
      links += fmt::format("<a href=#s{}>{}</a><br>", script, escaped(survey.scripts[script].place()));
    if (scripts.size() <= mostLinksShown)
      return links;
    return fmt::format("<details><summary>{} scripts</summary>{}</details>", scripts.size(), links);
  }

  void putUtilities() {
    put("<h2>By utility</h2>\n<table>\n<tr><th>Utility<th class=number>Scripts<th class=number>Ready"
        "<th class=number>Blocked<th>Share ready\n");
    const auto putRow = [&](const Tally::Row &row, std::string_view attributes) {
      put("<tr{0}><td>{1}<td class=number>{2}<td class=number>{3}<td class=number>{4}"
          "<td><meter value={3} max={2}></meter>\n",
          attributes, row.utility, row.scripts, row.ready, row.blocked());
    };
    for (const Tally::Row &row : tally.utilities)
      putRow(row, "");
    putRow(tally.total, " class=total");
    put("</table>\n");
    for (const std::string &caveat : caveatsOf(survey, tally))
      put("<p>{}</p>\n", escaped(caveat));
  }

  void putBlockers() {
    if (tally.blockers.empty())
      return;
    put("<h2 id=blockers>What blocks the rest</h2>\n<p class=dim>A script counts once under each kind of error that it "
        "has.</p>\n");
    for (const auto &[kind, messages] : tally.blockers) {
      put("<h3 class=kind>{} <span class=dim>in {} script(s)</span></h3>\n", kind.name, kind.scripts.size());
      const size_t shown = std::min(messages.size(), mostMessagesShown);
      putMessages(std::span(messages).first(shown));
      if (shown == messages.size())
        continue;
      put("<details><summary>{} more</summary>\n", messages.size() - shown);
      putMessages(std::span(messages).subspan(shown));
      put("</details>\n");
    }
  }

  void putMessages(std::span<const Cause> messages) {
    put("<table class=wide>\n");
    for (const Cause &message : messages)
      put("<tr><td>{}<td>{}\n", escaped(message.name), linksTo(message.scripts));
    put("</table>\n");
  }

  void putUnexamined() {
    if (survey.remarks.empty())
      return;
    put("<h2>Not checked</h2>\n<p>The figures above leave these out.</p>\n<ul>\n");
    for (const Diagnostic &remark : survey.remarks)
      put("<li>{}: {}\n", escaped(remark.place.text()), escaped(remark.message));
    put("</ul>\n");
  }

  void putFindings(const std::vector<Diagnostic> &findings) {
    std::string warnings;
    for (const Diagnostic &finding : findings) {
      const bool isError = finding.severity == Severity::Error;
      const std::string text = renderDiagnostics({&finding, 1});
      const size_t firstLineEnd = text.find('\n');
      (isError ? html : warnings) +=
          fmt::format("<pre><span class={}>{}</span>{}</pre>\n", isError ? "blocked" : "partly",
                      escaped(text.substr(0, firstLineEnd)), escaped(text.substr(firstLineEnd)));
    }
    if (!warnings.empty())
      put("<details><summary>{} warning(s)</summary>\n{}</details>\n",
          std::ranges::count(findings, Severity::Warning, &Diagnostic::severity), warnings);
  }

  void putTableNames(std::string_view label, const TableNames &names) {
    if (names.empty())
      return;
    put("<p><span class=dim>{}</span>", label);
    for (auto name = names.begin(); name != names.end(); ++name)
      put("{} <code>{}</code>", name == names.begin() ? "" : ",", escaped(name->second));
    put("</p>\n");
  }

  void putScripts() {
    constexpr std::string_view badges[] = {"<span class=ready>ready</span>",
                                           "<span class=partly>ready, partly checked</span>",
                                           "<span class=blocked>blocked</span>"};
    std::vector<size_t> worstFirst(survey.scripts.size());
    std::iota(worstFirst.begin(), worstFirst.end(), 0);
    std::ranges::stable_sort(worstFirst, std::greater(), [&](size_t script) { return tally.readiness[script]; });
    put("<h2 id=scripts>Scripts</h2>\n");
    for (const size_t index : worstFirst) {
      const CheckedScript &script = survey.scripts[index];
      put("<section id=s{}><h3>{} <span class=dim>{}</span> {}</h3>\n", index, escaped(script.place()),
          utilityNameOf(script), badges[static_cast<size_t>(tally.readiness[index])]);
      putTableNames("Reads", script.tables.read);
      putTableNames("Writes", script.tables.written);
      putFindings(script.findings);
      put("</section>\n");
    }
  }

  void putTables() {
    struct Users {
      std::string name;
      std::vector<size_t> writers = {};
      std::vector<size_t> readers = {};
    };
    std::map<std::string, Users> tables;
    for (size_t index = 0; index < survey.scripts.size(); ++index) {
      for (const auto &[key, name] : survey.scripts[index].tables.written)
        tables.try_emplace(key, Users{name}).first->second.writers.push_back(index);
      for (const auto &[key, name] : survey.scripts[index].tables.read)
        tables.try_emplace(key, Users{name}).first->second.readers.push_back(index);
    }
    put("<h2 id=tables>Tables</h2>\n<table class=wide>\n<tr><th>Table<th>Written by<th>Read by\n");
    for (const auto &[key, users] : tables)
      put("<tr><td><code>{}</code><td>{}<td>{}\n", escaped(users.name), linksTo(users.writers), linksTo(users.readers));
    put("</table>\n");
  }

  const Survey &survey;
  const Tally &tally;
  std::string html;
};

} // namespace

std::string surveyAsPage(const Survey &survey, const Tally &tally, const std::string &subject) {
  return PageWriter(survey, tally).write(subject);
}

} // namespace mloadc
