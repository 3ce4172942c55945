// What a job's SQL outside tasks has done, for `--brief` and `--fail-on sql`.
#pragma once

#include "runtime/plan/step.h"
#include "runtime/store/store.h"

#include <string>
#include <vector>

namespace mloadc {

class SqlTally {
public:
  struct TableChanges {
    TableName table;
    RowCounts rows;
    uint64_t rejected = 0;
  };
  struct Failure {
    std::string place;
    int code = 0;
    std::string message; ///< of the first
    uint64_t count = 1;  ///< a statement may be repeated
  };

  /// The rows count once `commit` is called.
  void add(const StepAction &action, const std::optional<ActivityCount> &activity);
  void commit();
  void rollBack() { uncommitted.clear(); }
  /// Records of BTEQ's IMPORT. No rollback takes them back.
  void addRejected(const TableName &table, uint64_t records);
  void addFailure(const std::string &place, int code, std::string message);

  /// In the order in which the job first changed them.
  const std::vector<TableChanges> &changes() const { return committed; }
  const std::vector<Failure> &failures() const { return failed; }

private:
  std::vector<TableChanges> uncommitted;
  std::vector<TableChanges> committed;
  std::vector<Failure> failed;
};

} // namespace mloadc
