#include "runtime/job/transporter/file_writer.h"

#include "runtime/input/source/byte_source.h"
#include "runtime/support/warning.h"
#include "runtime/support/warning_kinds.h"

#include <fmt/core.h>

namespace mloadc {

static std::string nameOfInstance(std::string path, uint32_t number) {
  return path.insert(hasCompressedName(path) ? path.rfind('.') : path.size(), fmt::format("-{}", number));
}

FileWriter::Instance::Instance(const std::string &path, bool appends)
    : file(path), stream(file.stream(), compressionPromisedBy(path)) {
  if (!appends || !InputFile::isRegular(path))
    return;
  // The new file begins as a copy, so that a failure leaves the old one as it was.
  InputFile earlier(path);
  std::vector<char> piece(size_t{1} << 20);
  while (const size_t size = earlier.read(piece, std::nullopt).value())
    file.write({piece.data(), size});
}

FileWriter::FileWriter(const transporter::Write &write, const PathMap &paths, unsigned threads, bool dealsRowsRound)
    : write(write), dealsRowsRound(dealsRowsRound), pending(std::max(threads, 1U)) {
  const std::string path = paths.resolve(write.form.file);
  for (uint32_t number = 1; number <= write.instances; ++number)
    instances.emplace_back(names.emplace_back(write.instances == 1 ? path : nameOfInstance(path, number)),
                           write.appends);
}

void FileWriter::beginRows(std::vector<Column> columns) {
  for (Pending &rest : pending)
    send(rest.bytes);
  const InputSpec &form = write.form;
  if (isDelimited(form.format)) {
    lines.emplace(std::move(columns), form, write.rules);
    return;
  }
  records.emplace(columns, write.rules, form.format, form.indicators, LatinWidth::ForAnyText);
  for (size_t index = 0; index < form.fields.size(); ++index)
    if (columns.at(index).type.kind == TypeKind::Char && form.fields[index].type.kind == TypeKind::Char)
      records->setWidth(index, form.fields[index].type.length);
}

void FileWriter::add(unsigned thread, const ColumnBatch &batch) {
  // Small enough to be still in the cache when it is written.
  constexpr size_t enoughBytes = 256 << 10;
  ByteBuffer &out = pending[thread].bytes;
  size_t doubtful = 0;
  for (uint32_t row = 0; row < batch.rows; ++row) {
    if (lines)
      doubtful += lines->append(batch, row, out);
    else
      records->append(batch, row, out);
    if (out.size() >= enoughBytes)
      send(out);
  }
  rowCount += batch.rows;
  ambiguous += doubtful;
}

void FileWriter::send(ByteBuffer &bytes) {
  if (!bytes.empty())
    instances[dealsRowsRound ? sent++ % instances.size() : 0].stream.write(bytes);
}

void FileWriter::commit() {
  for (Pending &rest : pending)
    send(rest.bytes);
  for (Instance &instance : instances)
    instance.stream.finish();
  for (Instance &instance : instances)
    instance.file.commit();
  if (ambiguous != 0)
    warn(WarningKind::AmbiguousItems,
         fmt::format("{} value(s) in {} hold the delimiter or a line end, so a reader would split them. With "
                     "QuotedData = 'Optional' they are written in quotes.",
                     ambiguous.load(), names.front()));
}

} // namespace mloadc
