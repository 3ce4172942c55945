#include "runtime/query/answer.h"

#include "runtime/query/batch/row_codec.h"
#include "runtime/query/operators/node.h"
#include "runtime/spool/temporary_file.h"
#include "runtime/spool/work_row.h"
#include "runtime/support/clock.h"

namespace mloadc {
namespace {

using namespace query;

/// The work rows that one thread has made, in pieces that end between rows.
class RowPieces {
public:
  RowPieces(const RowLayout &layout, std::vector<size_t> columns) : encoder(layout), pick(std::move(columns)) {}

  void add(const ColumnBatch &batch) {
    constexpr size_t pieceBytes = 1 << 20;
    encoder.encode(pick(batch), nullptr, 0, last);
    if (last.size() < pieceBytes)
      return;
    file.write(bounds.back(), {last.data(), last.size()}, false);
    bounds.push_back(bounds.back() + last.size());
    last.clear();
  }

  size_t count() const { return bounds.size(); }

  std::string_view read(size_t piece, ByteBuffer &room) {
    if (piece + 1 == count())
      return {last.data(), last.size()};
    room.resize(bounds[piece + 1] - bounds[piece]);
    file.read(bounds[piece], {room.data(), room.size()}, [] { return true; });
    return {room.data(), room.size()};
  }

private:
  RowEncoder encoder;
  ColumnPicker pick;
  TemporaryFile file;
  std::vector<uint64_t> bounds{0}; ///< of the pieces in the file
  ByteBuffer last;
};

class AnswerCursor final : public Cursor {
public:
  using Piece = std::pair<RowPieces *, size_t>;

  AnswerCursor(const RowLayout &layout, const std::vector<uint16_t> &columns, std::vector<Piece> pieces)
      : decoder(layout, {columns.begin(), columns.end()}), pieces(std::move(pieces)) {}

  const ColumnBatch *next() override {
    for (; rest.empty(); ++nextPiece) {
      if (nextPiece == pieces.size())
        return nullptr;
      rest = pieces[nextPiece].first->read(pieces[nextPiece].second, room);
    }
    for (images.clear(); !rest.empty() && images.size() < decoder.batchRows();
         rest.remove_prefix(WorkRow(rest.data()).size()))
      images.push_back(WorkRow(rest.data()).image());
    return &(batch = decoder.decode(images));
  }

private:
  RowDecoder decoder;
  std::vector<Piece> pieces;
  size_t nextPiece = 0;
  ByteBuffer room;
  std::string_view rest;
  std::vector<const char *> images;
  ColumnBatch batch;
};

class Answer final : public TableReader {
public:
  explicit Answer(Execution &execution) : layout(execution.plan.columnTypes), byThread(execution) {
    const StatementPlan &plan = execution.plan;
    definition.name.name = "answer";
    definition.multiset = true;
    definition.columns = plan.answerColumns();

    const RowFlow &flow = plan.flows.front();
    const std::shared_ptr<Node> node = execution.node(flow.rows, {flow.newRow});
    const std::vector<size_t> columns = positionsIn(node->slots, flow.newRow);
    node->drain([&](unsigned thread, const ColumnBatch &batch) {
      byThread.of(thread, layout, columns).add(batch);
      rows += batch.rows;
    });
    inOnePart = node->parts == 1;
  }

  const Table &table() const override { return definition; }
  uint64_t rowCount() override { return rows; }

  std::unique_ptr<Cursor> scan(const ScanRequest &request) override {
    std::vector<AnswerCursor::Piece> pieces;
    size_t number = 0;
    for (RowPieces *made : byThread.made())
      for (size_t piece = 0; piece < made->count(); ++piece)
        if ((inOnePart ? 0 : number++ % request.parts) == request.part)
          pieces.emplace_back(made, piece);
    return std::make_unique<AnswerCursor>(layout, request.columns, std::move(pieces));
  }

private:
  Table definition;
  RowLayout layout;
  PerThread<RowPieces> byThread;
  std::atomic<uint64_t> rows = 0;
  bool inOnePart = false;
};

class ViewReader final : public TableReader {
public:
  ViewReader(Snapshot &tables, CompiledView compiled) : tables(tables), compiled(std::move(compiled)) {}

  const Table &table() const override { return compiled.view; }
  uint64_t rowCount() override { return answer().rowCount(); }
  std::unique_ptr<Cursor> scan(const ScanRequest &request) override { return answer().scan(request); }

private:
  TableReader &answer() {
    constexpr uint64_t viewMemoryBytes = 128 << 20;
    const std::scoped_lock lock(mutex);
    if (!rows) {
      Execution execution(compiled.plan, tables, {jobClockMicros()}, {.memoryBytes = viewMemoryBytes});
      rows = answerOf(execution);
    }
    return *rows;
  }

  Snapshot &tables;
  CompiledView compiled;
  std::mutex mutex;
  std::unique_ptr<TableReader> rows;
};

} // namespace

std::unique_ptr<TableReader> answerOf(Execution &execution) { return std::make_unique<Answer>(execution); }

std::unique_ptr<TableReader> readView(Snapshot &tables, CompiledView compiled) {
  return std::make_unique<ViewReader>(tables, std::move(compiled));
}

} // namespace mloadc
