// A load task, as the phases run it: MultiLoad's import and delete tasks, a FastLoad, or a TPump load.
#pragma once

#include "runtime/catalog/table.h"
#include "runtime/plan/input_spec.h"
#include "runtime/plan/kernel_set.h"
#include "runtime/plan/utility.h"

#include <optional>
#include <string>
#include <vector>

namespace mloadc {

enum class AmpCheck : uint8_t { None, Apply, All };
enum class NotifyLevel : uint8_t { Off, Low, Medium, High, Ultra };

struct TargetPlan {
  TableName name;  ///< as the task names it: the table, or a view of it
  TableName table; ///< where the rows are
  TableName workTable;
  TableName acquisitionErrors; ///< ET; FastLoad's first error table; TPump's only one
  TableName applicationErrors; ///< UV; FastLoad's second
};

enum class ActionKind : uint8_t { Insert, Update, Delete, Upsert };

/// The equalities of a WHERE, beyond its key, that have the stored row on one side and the record on the other. They
/// let application find a statement's rows without testing all the others. The kernels are scalar.
struct PickPlan {
  struct Sides {
    Type stored;
    Type sought;
    bool nullsMatch = false;
    bool operator==(const Sides &) const = default;
  };

  std::vector<Sides> equalities;
  std::vector<uint16_t> columns;
  std::vector<Type> operands;
  KernelId stored = noKernel; ///< from a row's `columns` to one side of each equality
  KernelId sought = noKernel; ///< from a work row's `operands` to the other side
  /// For a statement without a key: a secondary index of which the equalities give every column, if there is one.
  std::vector<uint16_t> indexColumns;
  KernelId indexValues = noKernel; ///< from the `operands` to values of those columns

  bool operator==(const PickPlan &) const = default;
};

/// One statement, or the two of an upsert, under one APPLY clause.
struct ActionPlan {
  ActionKind kind = ActionKind::Insert;
  uint16_t target = 0;
  uint8_t label = 1; ///< DMLSeq, SMTSeq and ApplySeq of its error rows
  uint8_t statement = 1;
  uint8_t apply = 1;
  bool markDuplicateInsert = true;
  bool markDuplicateUpdate = true;
  bool markMissing = true;
  bool markExtra = true;     ///< TPump only
  bool keyed = true;         ///< the image has the whole primary index; only TPump may lack it
  KernelId match = noKernel; ///< none if the primary index is the whole WHERE
  KernelId update = noKernel;
  /// For each column of the target, the index in `InputSpec::fields` that its value comes from, or -1.
  std::vector<int32_t> sourceFields;
  std::vector<uint16_t> setColumns;     ///< by its UPDATE, in ascending order
  std::vector<uint16_t> omittedColumns; ///< those that its INSERT leaves for a server to fill, in ascending order
  bool usesServerValues = false;        ///< it reads or gives a value of a column that a server can fill
  std::optional<PickPlan> pick = {};
};

struct ImportPlan {
  InputSpec input;
  std::vector<ActionPlan> actions; ///< in the order in which one record runs them
  KernelId acquire = noKernel;
  /// FastLoad's INSERT and NULLIFs. They may change from file to file, so they are no part of the task's identity.
  std::string identity = {};
};

/// The DELETE of a delete task. Its fields come from the one work row of the task's import, if it has one.
struct PurgePlan {
  KernelId kernel = noKernel; ///< none if every row goes
  std::vector<uint16_t> columns;
};

struct NotifySpec {
  NotifyLevel level = NotifyLevel::Off;
  std::optional<std::string> exit; ///< the library; empty for the default
  std::string text;
  std::optional<std::string> message;
};

/// What a restart may change, and so is no part of the task's identity.
struct TaskOptions {
  uint64_t errorLimit = 0; ///< 0 for none
  unsigned errorPercent = 0;
  uint64_t checkpointRecords = 0;
  unsigned checkpointMinutes = 0;
  unsigned maxSessions = 0; ///< 0 for one on each AMP
  unsigned minSessions = 1;
  unsigned tenacityHours = 4;
  unsigned sleepMinutes = 6;
  unsigned tableWaitHours = 0;
  AmpCheck ampCheck = AmpCheck::Apply;
  NotifySpec notify;
  std::optional<uint32_t> pauseAfterImports; ///< PAUSE ACQUISITION
  bool endLoading = true;                    ///< false for a FastLoad that logs off before END LOADING
  bool keepEmptyErrorTables = false;         ///< NODROP
  bool appendErrors = false;                 ///< TPump's APPEND
  uint64_t statementsPerMinute = 0;          ///< TPump's RATE; 0 for no limit
  unsigned latencySeconds = 0;               ///< TPump's LATENCY; 0 for the default
  std::vector<WrittenNumber> lateNumbers;    ///< in order, from the first that holds a placeholder
  unsigned checkpointSeconds = 0;            ///< `tbuild -z`
  bool stopsAtBadRow = false;                ///< the Inserter: a batch with an error row is not committed
};

/// All that the compiler needs, besides the tables, to compile a task again.
struct TaskSource {
  std::string text;     ///< its commands after substitution, from BEGIN to END, with the layouts that it uses
  std::string identity; ///< the same without comments, spacing and TaskOptions: a restart must match it
  std::string database; ///< the default one
};

struct TaskPlan {
  TaskKind kind = TaskKind::Import;
  std::vector<TargetPlan> targets;
  std::vector<ImportPlan> imports;
  std::optional<PurgePlan> purge;
  TaskOptions options;
  TaskSource source;
  KernelSet kernels;

  /// BEGIN and END with nothing between: it only finishes an earlier run's task.
  bool abbreviated() const { return imports.empty() && !purge; }
  const TaskTraits &traits() const { return traitsOf(kind); }
};

} // namespace mloadc
