// The kinds of warning. To add one, add a line here and a row to docs/reference/warnings.md. A name never changes.
//
// Include this only from .cpp files; warning.h is enough for a header.
#pragma once

#include "runtime/support/warning.h"

// KIND(enumerator, name, text). A kind that is counted in a WarningTally has a text, which may use {count}, {source},
// {detail} and {first}, which is ", the first in record N" or nothing. A kind that is given to `warn` needs none.
// clang-format off
#define MLOADC_WARNING_KINDS(KIND) \
  /* Values */ \
  KIND(CutText, "cut-text", "{count} value(s) of {source} were cut to fit their columns{first}.") \
  KIND(DecimalComma, "decimal-comma", "{count} number(s) of {source} seem to have a decimal comma{first}. Commas are skipped, so 2,5 is 25; OTRANSLATE(:field, ',.', '.') reads 2.5.") \
  KIND(TwoDigitYear, "two-digit-year", "{count} two-digit year(s) of {source} were read as 19xx{first}. If they mean 20xx, set --century-break.") \
  KIND(OddNumber, "odd-number", "{count} value(s) of {source} such as `{detail}` were read as numbers{first}. Separators are skipped, so 1/2 is 12, and a sign alone is 0.") \
  /* Input */ \
  KIND(SurplusItems, "surplus-items", "{count} record(s) of {source} have more items than the layout{first}. The further items were dropped.") \
  KIND(QuotesKept, "quotes-kept", "{count} record(s) of {source} have an item in quotes{first}. The quotes were kept as data; {detail}.") \
  KIND(HighBytes, "high-bytes", "{source} has bytes above 127, which were read as ISO 8859-1. If it is in another character set, name that with --charset.") \
  KIND(Utf8Input, "utf8-input", "{count} record(s) of {source} look like UTF-8{first}. They were read in another character set; if the file is UTF-8, use --charset UTF8.") \
  KIND(ControlCharacters, "control-characters", "{count} record(s) of {source} have bytes from 128 to 159{first}, which were read as control characters. If the file is from Windows, use --charset windows-1252.") \
  KIND(OverlongLines, "overlong-lines", "{count} line(s) of {source} have text after the last field, which was not read{first}. That line {detail}.") \
  KIND(PaddedByCharacters, "padded-by-characters", "{count} line(s) of {source} are padded to a width in UTF-8 characters{first}. A layout counts bytes, so the fields after a character of several bytes are shifted.") \
  KIND(MendedRecords, "mended-records", "{count} record(s) of {source} were mended and loaded{first}. The error file has them as they were.") \
  KIND(LikelyCause, "likely-cause", "{source}: {detail}") \
  /* Scripts and SQL */ \
  KIND(SchemaDiffers, "schema-differs", "") \
  KIND(Utf8Literal, "utf8-literal", "") \
  KIND(AcceptValues, "accept-values", "") \
  KIND(SqlDates, "sql-dates", "") \
  KIND(SqlRounding, "sql-rounding", "") \
  KIND(RolledBack, "rolled-back", "") \
  KIND(RowsNotKept, "rows-not-kept", "") \
  KIND(IdentityReplaced, "identity-replaced", "") \
  KIND(CallSkipped, "call-skipped", "") \
  KIND(OutOfData, "out-of-data", "") \
  KIND(NoSuchLabel, "no-such-label", "") \
  KIND(ReportCut, "report-cut", "") \
  KIND(ReportCharacters, "report-characters", "") \
  KIND(ExportMissing, "export-missing", "") \
  KIND(DuplicatesDropped, "duplicates-dropped", "") \
  KIND(AmbiguousItems, "ambiguous-items", "") \
  /* Restart */ \
  KIND(InputNotCompared, "input-not-compared", "") \
  KIND(InputChanged, "input-changed", "") \
  KIND(AcceptChanged, "accept-changed", "") \
  KIND(CodesLost, "codes-lost", "") \
  KIND(InputGrew, "input-grew", "") \
  KIND(StartedAfresh, "started-afresh", "") \
  KIND(OtherCheckpoint, "other-checkpoint", "") \
  KIND(StepNotRun, "step-not-run", "") \
  KIND(AppendedAgain, "appended-again", "") \
  /* Stores */ \
  KIND(SpaceNotFreed, "space-not-freed", "") \
  KIND(SchemaNotHonoured, "schema-not-honoured", "") \
  KIND(NotOnServer, "not-on-server", "") \
  KIND(ServerRefused, "server-refused", "") \
  KIND(PassedOver, "passed-over", "") \
  KIND(WideRows, "wide-rows", "") \
  KIND(Reconnected, "reconnected", "") \
  /* The end of the table */
// clang-format on

namespace mloadc {

enum class WarningKind : uint8_t {
#define MLOADC_ENUMERATOR(enumerator, name, text) enumerator,
  MLOADC_WARNING_KINDS(MLOADC_ENUMERATOR)
#undef MLOADC_ENUMERATOR
};

} // namespace mloadc
