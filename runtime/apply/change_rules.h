// What one work row does to the rows of its key: Teradata's rules for SET and MULTISET tables, unique indexes,
// upserts, and duplicate and missing rows. MultiLoad, FastLoad, TPump and SQL statements all come through here.
#pragma once

#include "runtime/apply/row_group.h"
#include "runtime/kernel/bound_kernels.h"
#include "runtime/plan/task_plan.h"
#include "runtime/spool/work_row.h"
#include "runtime/store/live_table.h"

#include <map>
#include <optional>

namespace mloadc {

class UpdateQueue;

/// A change that was not made, or that was marked. Codes are MultiLoad's.
struct Rejection {
  const WorkItem &item;
  const ActionPlan &action;
  ErrorCode code;
  uint16_t column = noColumn;
  bool secondStatement = false; ///< the INSERT of an upsert
  const char *row = nullptr;    ///< in the target's layout; null where the error row mirrors nothing
  std::string_view cause = {};  ///< that of a store's Refusal
};

/// Has the last word on each change, for a caller that applies them one by one across keys.
class RowGuard {
public:
  virtual ~RowGuard() = default;
  /// Notes that `before` becomes `after`, either of which may be empty, or says why it may not.
  virtual std::optional<Refusal> admit(RowView before, RowView after) = 0;
};

struct ChangePolicy {
  bool dropDuplicateRows = false;    ///< FastLoad: in any table with a primary index, and before keys are compared
  bool discardDuplicateKeys = false; ///< IGNORE DUPLICATE covers a unique primary index too
  bool markExtraRows = false;        ///< TPump
  bool deleteIdentical = false;      ///< a Delete removes one row with exactly the bytes of its image
};

/// For one thread.
class ChangeRules {
public:
  using Reject = std::function<void(const Rejection &)>;

  /// `kernels` may be null if no action has any.
  ChangeRules(const Table &table, const BoundKernels *kernels, ChangePolicy policy, Reject reject);

  const RowLayout &layout() const { return rowLayout; }
  bool sameKey(const char *left, const char *right) const { return rowLayout.equal(left, right, primaryIndex); }
  /// An insert can be refused because of another row.
  bool insertsSeeOtherRows() const { return uniqueKey || distinctRows; }

  /// The row that an Insert or Upsert adds.
  RowView imageOf(const WorkItem &item) const { return {item.row().image(), rowLayout.sizeOf(item.row().image())}; }
  /// Whether an Update, Delete or Upsert concerns a row. A condition that fails does too.
  bool concerns(const WorkItem &item, const ActionPlan &action, RowView row);
  /// Reports the failure of an insert's work row, if it has one.
  bool rejectIfFailed(const WorkItem &item, const ActionPlan &action);
  /// `group` has at least the rows that the item may concern or conflict with.
  void apply(const WorkItem &item, const ActionPlan &action, RowGroup &group);

  struct Search {
    RowPicker *picker = nullptr; ///< null if every row must be tested
    Pick pick{};
  };
  /// How to find the rows that an Update, Delete or Upsert concerns.
  Search searchOf(const WorkItem &item, const ActionPlan &action);
  /// How to find those with the primary index of a row.
  Search searchOfKey(const char *row) { return {&keyPicker, *keyPicker.pickOf(row)}; }
  /// Whether an action's result depends on rows of its key that its WHERE does not pick.
  bool seesWholeKey(const ActionPlan &action) const;

  RowCounts counts;
  RowGuard *guard = nullptr;
  /// For a caller whose group has many hashes, and which stores an update as an erasure and an insert. With it, rows
  /// are updated in the order that they would have if each earlier statement had been stored.
  UpdateQueue *queue = nullptr;

private:
  uint32_t test(const WorkItem &item, const ActionPlan &action, RowView row);
  bool hasNullKey(const WorkItem &item) const;
  void forEachConcerned(const WorkItem &item, const ActionPlan &action, RowGroup &group,
                        FunctionRef<void(GroupRowId, RowView)> visit);
  bool holdsKey(const WorkItem &item, RowGroup &group);
  void insert(const WorkItem &item, const ActionPlan &action, RowGroup &group);
  void update(const WorkItem &item, const ActionPlan &action, RowGroup &group, GroupRowId id, RowView row);
  bool passesGuard(RowView before, RowView after, Rejection rejection);
  void rejectDuplicate(const Rejection &rejection, bool marked);

  RowLayout rowLayout;
  std::vector<uint16_t> primaryIndex;
  bool uniqueKey;
  bool distinctRows;
  const BoundKernels *kernels;
  std::optional<KernelThread> thread;
  ChangePolicy policy;
  Reject reject;
  ByteBuffer updated;
  RowPicker keyPicker;
  std::map<const ActionPlan *, RowPicker> pickers;
};

} // namespace mloadc
