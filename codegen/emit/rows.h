// Reads and writes rows in the form of runtime/values/row.h, with every offset a constant.
#pragma once

#include "codegen/emit/kernel_builder.h"

#include <span>

namespace mloadc::emit {

Datum readColumn(KernelBuilder &builder, const RowLayout &layout, llvm::Value *row, size_t column);
llvm::Value *readRowSize(KernelBuilder &builder, const RowLayout &layout, llvm::Value *row);

/// Takes the columns in order. It overwrites up to `bufferSlack` bytes after the row.
class RowWriter {
public:
  RowWriter(KernelBuilder &builder, const RowLayout &layout, llvm::Value *row);

  /// `fromRow` says that the value was read from a row, and so has no padding to trim.
  void append(Datum datum, bool fromRow = false);
  void appendNull();
  const std::vector<Datum> &columns() const { return written; }
  llvm::Value *size() { return builder.plus(textEnd, layout.fixedBytes()); }
  /// The row hash, as an i64.
  llvm::Value *hash(std::span<const uint16_t> key);

private:
  void writeNullBit(llvm::Value *null);
  void writeText(const Datum &datum);
  llvm::Value *hashWordOf(size_t column);

  KernelBuilder &builder;
  const RowLayout &layout;
  llvm::Value *row;
  llvm::Value *textEnd;
  llvm::Value *nullBits = nullptr; ///< of the byte that is being filled
  std::vector<Datum> written;
};

} // namespace mloadc::emit
