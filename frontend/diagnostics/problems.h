// The registry of what the compiler can find wrong. `check --json` gives a name as `kind`, so a name never changes.
//
// To add one, add a line here, a row to docs/reference/diagnostics.md, and a script that provokes it to
// test/lit/diagnostics/every_kind.test, which fails until all three agree.
#pragma once

#include <cstdint>
#include <string_view>

// clang-format off
#define MLOADC_PROBLEMS(PROBLEM) \
  /* The script as text */ \
  PROBLEM(UnreadableFile, "unreadable-file") \
  PROBLEM(EmptyScript, "empty-script") \
  PROBLEM(Unterminated, "unterminated") \
  PROBLEM(Syntax, "syntax") \
  PROBLEM(LooseSpelling, "loose-spelling") \
  PROBLEM(PastLimit, "past-limit") \
  /* Variables and support commands */ \
  PROBLEM(VariableWithoutValue, "variable-without-value") \
  PROBLEM(SystemVariable, "system-variable") \
  PROBLEM(BadScriptExpression, "bad-script-expression") \
  PROBLEM(UnbalancedIf, "unbalanced-if") \
  PROBLEM(UnreadRunFile, "unread-run-file") \
  PROBLEM(MissingLogon, "missing-logon") \
  /* What mloadc lacks */ \
  PROBLEM(UnsupportedStatement, "unsupported-statement") \
  PROBLEM(UnsupportedSql, "unsupported-sql") \
  PROBLEM(UnsupportedFunction, "unsupported-function") \
  PROBLEM(UnsupportedAlter, "unsupported-alter") \
  PROBLEM(UnsupportedSystemView, "unsupported-system-view") \
  PROBLEM(UnsupportedCharset, "unsupported-charset") \
  PROBLEM(UnsupportedAccessModule, "unsupported-access-module") \
  /* Names */ \
  PROBLEM(MissingTable, "missing-table") \
  PROBLEM(WrongObjectKind, "wrong-object-kind") \
  PROBLEM(UnknownColumn, "unknown-column") \
  PROBLEM(AmbiguousColumn, "ambiguous-column") \
  PROBLEM(UnknownAlias, "unknown-alias") \
  PROBLEM(UnknownField, "unknown-field") \
  PROBLEM(UnknownLayout, "unknown-layout") \
  PROBLEM(UnknownOperator, "unknown-operator") \
  PROBLEM(UnknownLabel, "unknown-label") \
  PROBLEM(DuplicateName, "duplicate-name") \
  PROBLEM(UnnamedColumn, "unnamed-column") \
  /* Expressions and queries */ \
  PROBLEM(InvalidExpression, "invalid-expression") \
  PROBLEM(TypeMismatch, "type-mismatch") \
  PROBLEM(BadFormat, "bad-format") \
  PROBLEM(WrongArgumentCount, "wrong-argument-count") \
  PROBLEM(WrongValueCount, "wrong-value-count") \
  PROBLEM(MisplacedAggregate, "misplaced-aggregate") \
  PROBLEM(InvalidQuery, "invalid-query") \
  PROBLEM(InvalidMerge, "invalid-merge") \
  PROBLEM(InvalidTransaction, "invalid-transaction") \
  PROBLEM(ColumnOmitted, "column-omitted") \
  PROBLEM(UnchangeableColumn, "unchangeable-column") \
  /* Definitions */ \
  PROBLEM(BadDefinition, "bad-definition") \
  PROBLEM(BadDefault, "bad-default") \
  PROBLEM(MissingConstraint, "missing-constraint") \
  PROBLEM(ColumnInUse, "column-in-use") \
  PROBLEM(DefinedTwice, "defined-twice") \
  PROBLEM(SchemaChangesRows, "schema-changes-rows") \
  PROBLEM(UnusableDefinition, "unusable-definition") \
  PROBLEM(SchemaDiffers, "schema-differs") \
  /* Loads */ \
  PROBLEM(WrongUtility, "wrong-utility") \
  PROBLEM(MisplacedCommand, "misplaced-command") \
  PROBLEM(IncompleteTask, "incomplete-task") \
  PROBLEM(SelectInLoad, "select-in-load") \
  PROBLEM(BadOption, "bad-option") \
  PROBLEM(ConflictingOptions, "conflicting-options") \
  PROBLEM(BadField, "bad-field") \
  PROBLEM(NotATarget, "not-a-target") \
  PROBLEM(UnloadableTable, "unloadable-table") \
  PROBLEM(NeedsPrimaryIndex, "needs-primary-index") \
  PROBLEM(BadUpsert, "bad-upsert") \
  PROBLEM(BadDeleteTask, "bad-delete-task") \
  PROBLEM(NotAllowedInLoad, "not-allowed-in-load") \
  /* What loads, but may surprise */ \
  PROBLEM(CutText, "cut-text") \
  PROBLEM(AlwaysRejected, "always-rejected") \
  PROBLEM(BinaryFieldInText, "binary-field-in-text") \
  PROBLEM(TwoDigitYear, "two-digit-year") \
  PROBLEM(OddNumber, "odd-number") \
  PROBLEM(DecimalComma, "decimal-comma") \
  PROBLEM(Utf8Literal, "utf8-literal") \
  PROBLEM(IgnoredFeature, "ignored-feature") \
  /* The end of the table */
// clang-format on

namespace mloadc {

enum class Problem : uint8_t {
#define MLOADC_ENUMERATOR(enumerator, name) enumerator,
  MLOADC_PROBLEMS(MLOADC_ENUMERATOR)
#undef MLOADC_ENUMERATOR
};

std::string_view problemName(Problem problem);

} // namespace mloadc
