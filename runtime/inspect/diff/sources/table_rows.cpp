#include "runtime/inspect/diff/sources/table_rows.h"

#include "runtime/inspect/diff/sources/batch_builder.h"
#include "runtime/inspect/diff/sources/value_reader.h"
#include "runtime/values/display.h"
#include "runtime/values/exact.h"

namespace mloadc::diff {
namespace {

/// Whether a stored value is already in the one form that its equals have in the wanted type.
bool isHeldAlike(const Type &stored, const Type &wanted) {
  // A server may hold both 1.5 and 1.50, and both 0 and -0.
  if (wanted.isServerNumber() || wanted.kind == TypeKind::Float)
    return false;
  if (stored.isCharacter())
    return stored.repertoire == wanted.repertoire;
  return hasHighWord(storageOf(stored)) == hasHighWord(storageOf(wanted)) && scaleOf(stored) == scaleOf(wanted);
}

class TableRows final : public RowSource {
public:
  TableRows(TableReader &reader, const DataRules &rules) : reader(reader), spelling{rules} {}

  const Table &table() const override { return reader.table(); }

  void read(std::span<const WantedColumn> wanted, unsigned threads, ThreadConsumer consume) override {
    std::vector<uint16_t> positions;
    for (const WantedColumn &column : wanted) {
      const Type &stored = table().columns[column.position].type;
      if (isHeldAlike(stored, column.type))
        lentColumns.push_back(positions.size());
      else
        conversions.push_back({positions.size(), stored, ValueReader(column.type, spelling)});
      positions.push_back(column.position);
    }
    std::vector<BatchBuilder> builders = makeBuilders(wanted, threads);
    scanInParallel(reader, positions, threads, [&](unsigned thread, const ColumnBatch &batch) {
      BatchBuilder &builder = builders[thread];
      for (uint32_t first = 0; first < batch.rows; first += builder.capacity()) {
        addRows(batch, first, std::min(first + builder.capacity(), batch.rows), builder);
        builder.flush(thread, consume);
      }
    });
  }

private:
  struct Conversion {
    size_t column;
    Type stored;
    ValueReader reader;
  };

  void addRows(const ColumnBatch &batch, uint32_t first, uint32_t end, BatchBuilder &builder) const {
    for (const size_t column : lentColumns)
      builder.lend(column, query::fromRow(batch.columns[column], first));
    for (uint32_t row = first; row < end; ++row) {
      for (const Conversion &conversion : conversions)
        convert(conversion, batch.columns[conversion.column].at(row), builder);
      builder.endRow();
    }
  }

  static void convert(const Conversion &conversion, const Value &value, BatchBuilder &builder) {
    if (value.null)
      return builder.set(conversion.column, value);
    if (conversion.reader.type.kind == TypeKind::Float)
      return builder.set(conversion.column, value.real() == 0 ? Value::ofFloat(0) : value);
    const std::string_view text = builder.scratch.keep(displayed(conversion.stored, value));
    Value converted;
    if (conversion.reader.read(text, false, converted, builder.scratch) == Reading::Exact)
      builder.set(conversion.column, converted);
    else
      builder.setMisfit(conversion.column, text);
  }

  TableReader &reader;
  Spelling spelling;
  std::vector<size_t> lentColumns;
  std::vector<Conversion> conversions;
};

} // namespace

std::unique_ptr<RowSource> rowsOfTable(TableReader &reader, const DataRules &rules) {
  return std::make_unique<TableRows>(reader, rules);
}

} // namespace mloadc::diff
