#include "frontend/survey/run_time_doubts.h"

#include "runtime/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

namespace mloadc {
namespace {

constexpr std::string_view doubtOfLogon = "if it holds more than the logon, that is not checked";

template <typename... Kinds> bool isAnyOf(const ast::Statement &statement) {
  return (std::holds_alternative<Kinds>(statement.body) || ...);
}

/// Of `$(cat logon.txt body.sql)`, the last word counts.
bool isNamedLikeLogon(const SourcePlace &place) {
  std::string name = upperCased(std::string_view(place.lineText).substr(place.caretOffset, place.width));
  name.erase(name.find_last_not_of(" )`") + 1);
  name.erase(0, name.rfind(' ') + 1);
  return std::ranges::any_of(std::array{"LOGON", "LOGIN", "LOGTAB", "CONN", "CRED", "AUTH", "PASSW", "PWD"},
                             [&](const char *sign) { return name.find(sign) != std::string::npos; });
}

} // namespace

void UnreadFiles::note(const ast::Statement &statement, const SemaContext &context, const PathMap &paths) {
  hasWork |= !isAnyOf<ast::RunFile, ast::BteqCommand, ast::Logon, ast::LogTable, ast::Logoff, ast::SetVariable, ast::If,
                      ast::Else, ast::EndIf>(statement);
  const auto *run = std::get_if<ast::RunFile>(&statement.body);
  if (std::error_code absent; run && !std::filesystem::is_regular_file(paths.resolve(run->file.text), absent))
    context.diagnostics
        .warning(Problem::UnreadRunFile, run->file.range, fmt::format("`{}` cannot be read now", run->file.text))
        .hint(std::string(doubtOfLogon));
}

void UnreadFiles::settle(std::vector<Diagnostic> &findings, bool trustsAnyName) const {
  const auto isOwn = [](const Diagnostic &one) { return !one.hints.empty() && one.hints.front() == doubtOfLogon; };
  std::set<std::string> reported;
  for (const Diagnostic &finding : findings)
    if (finding.problem == Problem::UnreadRunFile && !isOwn(finding))
      reported.insert(finding.place.text());
  const bool isBlocked = std::ranges::count(findings, Severity::Error, &Diagnostic::severity) > 0;
  std::erase_if(findings, [&](const Diagnostic &one) {
    return isOwn(one) && (isBlocked || reported.contains(one.place.text()) ||
                          (hasWork && (trustsAnyName || isNamedLikeLogon(one.place))));
  });
}

void DdlInTransaction::note(const ast::Statement &statement, const SemaContext &context) {
  const bool isDdl = isAnyOf<ast::CreateTable, ast::AlterTable, ast::CreateIndex, ast::CreateView>(statement);
  if (!isDdl && !isAnyOf<ast::Insert, ast::Update, ast::Delete, ast::Merge, ast::Query>(statement)) {
    const auto *control = std::get_if<ast::TransactionControl>(&statement.body);
    *this = {};
    isInTransaction = control && control->kind == ast::TransactionControl::Kind::Begin;
  } else if (followsDdl) {
    context.diagnostics.error(Problem::InvalidTransaction, statement.range, "only ET may follow DDL in a transaction")
        .refusedAs(ErrorCode::StatementAfterDdl)
        .hint("put the DDL before BT");
    *this = {};
  } else {
    followsDdl = isInTransaction && isDdl;
  }
}

} // namespace mloadc
