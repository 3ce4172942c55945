#pragma once

#include "runtime/store/embedded/dictionary/store_folder.h"
#include "runtime/store/maintenance.h"

namespace mloadc::embedded {

std::unique_ptr<WorkFile> makeWorkFile(std::shared_ptr<StoreFolder> folder, const TableName &workTable);

/// Gives an AMP that has returned its copy of a work table's file. A file that is open is left alone.
void refreshWorkFile(StoreFolder &folder, const TableName &workTable);

/// Reads each copy as far as `durableBytes` says. `repair` writes a damaged one again, unless the file is open.
void verifyWorkFile(StoreFolder &folder, const TableName &workTable,
                    const std::function<uint64_t(const TableName &)> &durableBytes, bool repair,
                    MaintenanceReport &report);

} // namespace mloadc::embedded
