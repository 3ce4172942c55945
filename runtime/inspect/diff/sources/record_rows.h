// FastExport's records say nothing of their own layout. It follows from the table's columns and from four settings of
// the session that wrote them: FORMAT, MODE, DATEFORM and the character set. Each setting changes a record's length or
// what its bytes may be, so all that the user has left open are tried on the first records, and one must fit them all.
// If two do, the likelier is taken and the result names the other. The wrong one gives wild values, never equal ones.
// ASCII and UTF8 are the exception: a load in the wrong one of them is just what a comparison must find, so text that
// reads as both is refused.
#pragma once

#include "runtime/inspect/diff/sources/extract.h"
#include "runtime/inspect/diff/sources/record_decoder.h"

namespace mloadc::diff {

/// Nothing if the file may be text. Records that fit no layout are a JobError.
std::optional<RecordLayout> findRecordLayout(const ExtractFile &file, const ExtractOptions &options,
                                             const Table &table);

std::unique_ptr<RowSource> rowsOfRecords(std::unique_ptr<ExtractFile> file, RecordLayout layout,
                                         const ExtractOptions &options);

} // namespace mloadc::diff
