// The DataConnector as a consumer. Its files appear whole or not at all; a pipe gets the rows as they come.
#pragma once

#include "runtime/output/delimited_writer.h"
#include "runtime/output/record_writer.h"
#include "runtime/output/row_stream.h"
#include "runtime/plan/transporter_command.h"
#include "runtime/support/output_file.h"
#include "runtime/support/paths.h"

#include <deque>

namespace mloadc {

/// One for each instance.
std::vector<std::string> fileNamesOf(const transporter::Write &write, const PathMap &paths);

class FileWriter {
public:
  /// It borrows `write`. Unless it `dealsRowsRound`, the first instance's file gets all the rows, in their order.
  FileWriter(const transporter::Write &write, const PathMap &paths, unsigned threads, bool dealsRowsRound);

  /// Before the rows of each producer, which come after all earlier ones.
  void beginRows(std::vector<Column> columns);
  /// Threads may call it at once.
  void add(unsigned thread, const ColumnBatch &batch);
  void commit();

  const std::vector<std::string> &fileNames() const { return names; }
  uint64_t rows() const { return rowCount; }

private:
  struct Instance {
    Instance(const std::string &path, bool appends);
    OutputFile file;
    RowStream stream;
  };
  struct alignas(64) Pending {
    ByteBuffer bytes{0};
  };

  void send(ByteBuffer &bytes);

  const transporter::Write &write;
  bool dealsRowsRound;
  std::vector<std::string> names;
  std::deque<Instance> instances;
  std::optional<DelimitedWriter> lines;
  std::optional<RecordWriter> records;
  std::vector<Pending> pending;
  std::atomic<uint64_t> rowCount = 0, sent = 0, ambiguous = 0;
};

} // namespace mloadc
