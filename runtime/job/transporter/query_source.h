// The rows of an Export or Selector operator. It has a connection of its own, so its store need not be the consumer's.
#pragma once

#include "runtime/job/job.h"
#include "runtime/plan/step.h"
#include "runtime/query/run_statement.h"

#include <thread>

namespace mloadc {

struct QuerySource {
  std::unique_ptr<Store> store;
  std::string location; ///< of that store
  SessionValues session;
  StatementPlan select = {};

  void stream(const Resources &resources, AnswerConsumer consume) const;
};

/// Runs a query on threads of its own, and sends its rows down a pipe as records. So a load takes them as it takes a
/// file's, and nothing is written between the two tables.
class RowPipe {
public:
  /// It borrows both. With one thread the rows come in the same order each time, which a restart may need.
  RowPipe(const QuerySource &query, const transporter::Producer &producer, const Resources &resources);
  RowPipe(const RowPipe &) = delete;
  RowPipe &operator=(const RowPipe &) = delete;
  ~RowPipe() { stop(); }

  /// Where a reader finds the records.
  std::string path() const;
  /// Once no reader has it open: waits for the query, and throws its failure, if it had one.
  void finish();

private:
  void produce(const QuerySource &query, const transporter::Producer &producer, const Resources &resources);
  bool send(std::string_view bytes);
  void stop();

  int readEnd = -1;
  int writeEnd = -1;
  std::mutex writeMutex;
  std::exception_ptr failure;
  std::thread thread;
};

} // namespace mloadc
