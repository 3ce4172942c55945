#include "runtime/job/transporter/query_source.h"

#include "runtime/job/sql_steps.h"
#include "runtime/output/record_writer.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstring>

namespace mloadc {

void QuerySource::stream(const Resources &resources, AnswerConsumer consume) const {
  checkAssumedTables(*store, select.kernels);
  streamQuery(select, {*store, nullptr, session, resources}, consume);
}

RowPipe::RowPipe(const QuerySource &query, const transporter::Producer &producer, const Resources &resources) {
  constexpr int pipeBytes = 1 << 20;
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw JobError(fmt::format("cannot make a pipe for the rows of {}: {}", producer.name, std::strerror(errno)));
  readEnd = ends[0];
  writeEnd = ends[1];
  fcntl(writeEnd, F_SETPIPE_SZ, pipeBytes);
  thread = std::thread([this, &query, &producer, resources] {
    try {
      produce(query, producer, resources);
    } catch (...) {
      failure = std::current_exception();
      // The start of a record's length: the reader cannot take the rows so far for all of them.
      send(std::string(1, '\0'));
    }
    close(writeEnd);
  });
}

void RowPipe::produce(const QuerySource &query, const transporter::Producer &producer, const Resources &resources) {
  constexpr size_t enoughBytes = 256 << 10;
  const RecordWriter writer(query.select.answerColumns(), producer.rules, producer.input.format,
                            producer.input.indicators, LatinWidth::ForAnyText);
  struct alignas(64) Pending {
    ByteBuffer bytes{0};
  };
  std::vector<Pending> pending(std::max(resources.threads, 1U));
  const auto flush = [&](ByteBuffer &bytes) {
    const bool isRead = send({bytes.data(), bytes.size()});
    bytes.clear();
    return isRead;
  };
  query.stream(resources, [&](unsigned number, const ColumnBatch &batch) {
    ByteBuffer &bytes = pending[number].bytes;
    for (uint32_t row = 0; row < batch.rows; ++row) {
      writer.append(batch, row, bytes);
      if (bytes.size() >= enoughBytes && !flush(bytes))
        return false;
    }
    return true;
  });
  for (Pending &rest : pending)
    flush(rest.bytes);
}

/// False once nobody reads.
bool RowPipe::send(std::string_view bytes) {
  const std::scoped_lock lock(writeMutex);
  while (!bytes.empty()) {
    const ssize_t written = write(writeEnd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR)
      return false;
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return true;
}

std::string RowPipe::path() const { return fmt::format("/proc/self/fd/{}", readEnd); }

void RowPipe::stop() {
  if (!thread.joinable())
    return;
  close(readEnd);
  thread.join();
}

void RowPipe::finish() {
  stop();
  if (failure)
    std::rethrow_exception(failure);
}

} // namespace mloadc
