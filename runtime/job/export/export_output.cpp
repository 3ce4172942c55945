#include "runtime/job/export/export_output.h"

namespace mloadc {

ExportOutput::ExportOutput(const step::Export &task, std::span<const Step> selects, const PathMap &paths,
                           unsigned threads)
    : limit(task.file.limit == 0 ? UINT64_MAX : task.file.limit), pending(threads) {
  for (const Step &select : selects)
    writers.emplace_back(std::get<StatementPlan>(select.action).answerColumns(), task.rules, task.file.format,
                         task.file.indicators);
  if (!task.file.routine.empty())
    routine.emplace(task.file.routine, paths);
  if (task.file.path.empty())
    return;
  file.emplace(paths.resolve(task.file.path)).removeEarlierFile();
  stream.emplace(file->stream());
}

bool ExportOutput::add(size_t select, unsigned thread, const ColumnBatch &batch) {
  // Small enough to be still in the cache when it is written.
  constexpr size_t enoughBytes = 256 << 10;
  const uint64_t before = std::min(taken.fetch_add(batch.rows), limit);
  const ColumnBatch wanted{batch.columns, static_cast<uint32_t>(std::min<uint64_t>(batch.rows, limit - before))};
  ByteBuffer &out = pending[thread].bytes;
  if (routine)
    addThroughRoutine(select, wanted, out);
  else
    written += wanted.rows;
  for (uint32_t row = 0; row < wanted.rows; ++row) {
    if (!routine)
      writers[select].append(wanted, row, out);
    if (out.size() >= enoughBytes)
      write(out);
  }
  return !isFull();
}

void ExportOutput::addThroughRoutine(size_t select, const ColumnBatch &batch, ByteBuffer &out) {
  const std::scoped_lock lock(routineMutex);
  const RecordWriter &writer = writers[select];
  ByteBuffer framed;
  for (uint32_t row = 0; row < batch.rows; ++row, framed.clear()) {
    const size_t size = writer.append(batch, row, framed);
    if (const auto record =
            routine->filter({framed.data() + writer.lengthBytes(), size}, static_cast<int>(select) + 1)) {
      writer.appendFramed(*record, out);
      written += stream.has_value();
    }
  }
}

void ExportOutput::write(ByteBuffer &bytes) {
  writtenBytes += bytes.size();
  if (stream)
    stream->write(bytes);
  bytes.clear();
}

void ExportOutput::endSelect() {
  for (Pending &rest : pending)
    write(rest.bytes);
}

void ExportOutput::commit() {
  if (routine)
    routine->finish();
  if (file)
    file->commit();
}

} // namespace mloadc
