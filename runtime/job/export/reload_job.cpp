#include "runtime/job/export/reload_job.h"

#include "runtime/catalog/show_table.h"
#include "runtime/support/clock.h"
#include "runtime/values/field_encoding.h"
#include "runtime/values/server_types.h"

#include <fmt/format.h>

namespace mloadc {

std::string reloadJob(const step::Export &task, std::span<const Type> columns, const step::Logon &logon,
                      uint64_t records) {
  std::string fields, path;
  std::vector<std::string> values;
  for (const Type &column : columns) {
    const std::string name = fmt::format("COL{:03}", values.size() + 1);
    // A VARCHAR carries its length, so its field may as well have room for any text.
    const LatinWidth width = column.kind == TypeKind::Char ? LatinWidth::AsExportedByTeradata : LatinWidth::ForAnyText;
    fields += fmt::format(".FIELD {} * {};\n", name, toSql(fieldTypeFor(withoutServerKind(column), task.rules, width)));
    values.push_back(fmt::format("{0} = :{0}", name));
  }
  for (const char character : sqlString(task.file.path))
    path.append(character == '&' ? 2 : 1, character);
  const int64_t now = jobClockMicros();
  return fmt::format(
      R"(/* Written by FastExport on {when}. */
/* Total records extracted for select 1 = {records} */
/* It may need editing: the target table must exist, and the password is left to -D PASSWORD=... */
{charset}{dateForm}.LOGTABLE LOGTABLE{time};
.LOGON {system}{user},&PASSWORD;

.SET DBASE_TARGETTABLE TO {database};
.SET DBASE_WORKTABLE TO {database};
.SET DBASE_ETTABLE TO {database};
.SET DBASE_UVTABLE TO {database};
.SET TARGETTABLE TO 'TABLE{time}';

.BEGIN IMPORT MLOAD TABLES &DBASE_TARGETTABLE..&TARGETTABLE
  WORKTABLES &DBASE_WORKTABLE..WT_&TARGETTABLE
  ERRORTABLES &DBASE_ETTABLE..ET_&TARGETTABLE &DBASE_UVTABLE..UV_&TARGETTABLE;

.LAYOUT DATAIN_LAYOUT{indicators};
{fields}
.DML LABEL INSERT_DML;
INSERT INTO &DBASE_TARGETTABLE..&TARGETTABLE (
  {values});

.IMPORT INFILE {path} FORMAT {format} LAYOUT DATAIN_LAYOUT APPLY INSERT_DML;
.END MLOAD;
.LOGOFF &SYSRC;
)",
      fmt::arg("when", jobClockText(now, "%Y-%m-%d at %H:%M:%S")), fmt::arg("records", records),
      fmt::arg("charset",
               task.rules.charset.named ? fmt::format(".SET SESSION CHARSET '{}';\n", task.rules.charset.name) : ""),
      fmt::arg("dateForm", task.rules.ansiDate ? ".DATEFORM ANSIDATE;\n" : ""),
      fmt::arg("time", jobClockText(now, "%H%M%S")), fmt::arg("system", logon.system.empty() ? "" : logon.system + "/"),
      fmt::arg("user", logon.user), fmt::arg("database", sqlString(logon.user)),
      fmt::arg("indicators", task.file.indicators ? " INDICATORS" : ""), fmt::arg("fields", fields),
      fmt::arg("values", fmt::format("{}", fmt::join(values, ",\n  "))), fmt::arg("path", path),
      fmt::arg("format", traitsOf(task.file.format).name));
}

} // namespace mloadc
