// The files that a wildcard or a file list names, read one after another as one input.
//
// Each file has a reader of its own, since each has its own byte order mark, line ends and header. A checkpoint says
// how far each was read. A restart reads those first, in the same order, and then any others that are there by now.
#pragma once

#include "runtime/input/record_reader.h"

namespace mloadc {

bool namesFileSet(const InputSpec &spec);

/// The paths of an input's files as they are now, in the order of reading. A wildcard may give none.
std::vector<std::string> filesOf(const InputSpec &spec, const PathMap &paths);

// RecordReader's functions of like names, for an input that `namesFileSet`.
std::unique_ptr<RecordReader> openFileSet(const InputSpec &spec, const DataRules &rules, const PathMap &paths,
                                          const InputPosition &start);
void checkFileSetExists(const InputSpec &spec, const PathMap &paths);
bool checkFileSetUnchanged(const InputSpec &spec, const PathMap &paths, const InputPosition &prefix);
std::optional<uint64_t> expectedBytesOfFileSet(const InputSpec &spec, const PathMap &paths);

} // namespace mloadc
