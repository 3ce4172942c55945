#pragma once

#include "runtime/store/embedded/table/table_change.h"

namespace mloadc::embedded {

/// Passes changes to a range's merger, and tells the table's indexes and journal of each row that comes or goes.
class TableRangeWriter : public RangeWriter {
public:
  TableRangeWriter(TableChange &change, unsigned range, std::unique_ptr<TableChange::Tools> tools);
  TableRangeWriter(const TableRangeWriter &) = delete;
  TableRangeWriter &operator=(const TableRangeWriter &) = delete;
  ~TableRangeWriter() override;

  /// Blocks are found by hash alone, so there is nothing to prepare.
  void expect(std::span<const Probe>, bool) override {}
  void fetch(uint32_t hash, const std::function<void(RowHandle, RowView)> &visit) override;
  void erase(RowHandle handle) override;
  void replace(RowHandle handle, RowView row) override;
  void insert(uint32_t hash, RowView row) override;
  void insertBorrowing(std::span<const HashedRow> rows) override;
  void returnBorrowedRows() override { tools->rows.returnBorrowedRows(); }
  void purge(std::span<const uint16_t> columns, PurgeTest &test) override;
  void reject(RowView errorRow) override;
  void finish(const RowCounts &counts) override;

private:
  struct IndexKeys {
    std::vector<uint64_t> added;
    std::vector<uint64_t> removed;
  };

  void observe(uint32_t hash, std::optional<RowView> before, std::optional<RowView> after);
  void handOverKeys(size_t index);

  TableChange &change;
  unsigned range;
  std::unique_ptr<TableChange::Tools> tools;
  bool observed; ///< the table has an index or a journal
  uint32_t fetchedHash = 0;
  std::vector<IndexKeys> keys;
  bool handedOver = false;
  bool finished = false;
};

} // namespace mloadc::embedded
