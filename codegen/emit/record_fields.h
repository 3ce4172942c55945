// Finds the fields of the record in hand.
#pragma once

#include "codegen/emit/kernel_builder.h"
#include "frontend/ir/ir.h"

#include <optional>
#include <vector>

namespace mloadc::emit {

class RecordFields {
public:
  RecordFields(KernelBuilder &builder, const ir::Acquire &acquire, const DataRules &rules);

  /// Starts on record `index` of a batch. One that is too short for its fields fails.
  void locate(llvm::Value *text, llvm::Value *bounds, llvm::Value *index);
  Datum bytes(size_t field);

private:
  /// A constant distance from the start of the record, or from the end of a field of varying length.
  struct Place {
    std::optional<size_t> after;
    uint32_t distance = 0;
  };

  Datum item(size_t field);
  void locateBinaryFields(llvm::Value *recordBytes);
  void measure(size_t field, llvm::Value *recordBytes);
  llvm::Value *offsetOf(const Place &place);
  llvm::Value *indicator(size_t field);

  KernelBuilder &builder;
  const ir::Acquire &acquire;
  const DataRules &rules;
  std::vector<Place> starts;
  llvm::Value *text = nullptr;   ///< of the batch if the record is delimited, otherwise of the record
  llvm::Value *bounds = nullptr; ///< the record's own
  llvm::Value *ends = nullptr;   ///< of the varying fields: in memory, so that thousands cost the compiler little
};

} // namespace mloadc::emit
