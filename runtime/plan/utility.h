// Teradata's utilities, and the kinds of load task that their scripts make. Each is a row of a table in utility.cpp.
// Code asks a row for a trait, and not for its name, so that a new utility is mostly a new row.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace mloadc {

enum class Utility : uint8_t { MultiLoad, FastLoad, TPump, Query, Bteq, FastExport, Transporter };
/// Stored with a task: add at the end.
enum class TaskKind : uint8_t { Import, Delete, FastLoad, TPump };

/// The start rule of a statement.
enum class Grammar : uint8_t { Sql, MultiLoad, FastLoad, Bteq, Transporter };
/// Whose messages the log has.
enum class LogWording : uint8_t { MultiLoad, FastLoad, Bteq, NoLog, Transporter };

/// The columns of a task's error tables: see error_tables.h.
enum class ErrorTableForm : uint8_t { MultiLoad, FastLoad, TPump };

/// How a script's text becomes statements, before any grammar reads them.
struct SplittingRules {
  bool lineEndsDottedCommand = false;
  /// Otherwise `&&`, and an `&name` that is undefined, stay as they are.
  bool hasOwnVariables = true;
  /// It has no variables, its last `;` may be left out, and the statements on one line are one request.
  bool isPlainSql = false;
  /// It has no variables, and is cut by its lines: see bteq_splitter.h.
  bool isBteq = false;
};

struct UtilityTraits {
  Utility utility;
  std::string_view name;
  std::string_view bannerName; ///< wrappers choose their parser by this word of the log
  std::string_view command;    ///< the drop-in's
  std::string_view configurationFile;
  std::string_view configurationFolderVariable;
  /// The letters of the drop-in's flags that not every utility has.
  std::string_view ownFlags;
  unsigned notifyId;
  Grammar grammar;
  SplittingRules splitting;
  LogWording wording;
  /// Without one no step is skipped on a restart, and a script that empties its target starts afresh.
  bool hasLogTable = true;
  bool stopsAtFailedSql = false;
  bool mayDropMissingTable = false; ///< without stopping
  bool takesQueries = false;        ///< SELECT, EXPLAIN, SHOW and HELP
  bool takesAnySql = true;
  bool exports = false; ///< its tasks write files
  bool scriptBeatsConfiguredCharset = false;
};

struct TaskTraits {
  Utility utility;
  std::string_view name; ///< in reports and dumps, and in upper case in a task's stored identity
  std::string_view description;
  std::string_view workTablePrefix;
  ErrorTableForm errorTables = ErrorTableForm::MultiLoad;
  /// It takes no flag and no work table, publishes batch by batch, and has one error table for both phases.
  bool commitsInBatches = false;
  /// The target must be empty, and nobody may read it until the task ends.
  bool fillsEmptyTable = false;
  /// Each run may bring further files, with fields and statements of their own.
  bool takesFilesAcrossRuns = false;
  bool dropsDuplicateRows = false;
  bool writesFallbackLast = false;
  bool obeysAmpCheck = true;
};

const UtilityTraits &traitsOf(Utility utility);
const TaskTraits &traitsOf(TaskKind kind);
std::span<const UtilityTraits> allUtilities();

} // namespace mloadc
