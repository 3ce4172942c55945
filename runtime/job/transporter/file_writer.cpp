#include "runtime/job/transporter/file_writer.h"

#include "runtime/input/source/byte_source.h"
#include "runtime/support/warning.h"
#include "runtime/support/warning_kinds.h"

#include <fmt/core.h>

namespace mloadc {

static std::string nameOfInstance(std::string path, uint32_t number) {
  return path.insert(hasCompressedName(path) ? path.rfind('.') : path.size(), fmt::format("-{}", number));
}

std::vector<std::string> fileNamesOf(const transporter::Write &write, const PathMap &paths) {
  std::vector<std::string> names(write.instances, paths.resolve(write.form.file));
  for (uint32_t index = 0; write.instances != 1 && index < write.instances; ++index)
    names[index] = nameOfInstance(names[index], index + 1);
  return names;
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
    : write(write), dealsRowsRound(dealsRowsRound), names(fileNamesOf(write, paths)), pending(std::max(threads, 1U)) {
  for (const std::string &name : names)
    instances.emplace_back(name, write.appends);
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
    const size_t start = out.size();
    if (lines)
      doubtful += lines->append(batch, row, out);
    else
      records->append(batch, row, out);
    if (write.form.format == RecordFormat::Text)
      doubtful +=
          std::count(out.data() + start, out.data() + out.size(), '\n') > 1 && write.rules.charset.needsNoDecoding();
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
         fmt::format("{} value(s) in {} hold the delimiter or a line end, so a reader would split them. Delimited "
                     "text with QuotedData = 'Optional', and with no escape, keeps them whole.",
                     ambiguous.load(), names.front()));
}

} // namespace mloadc
