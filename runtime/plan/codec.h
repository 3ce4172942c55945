// Definitions and plans as bytes (CBOR, with named members), for the dictionary and for built programs.
// Stored members are never renamed, and one that is missing takes its default.
#pragma once

#include "runtime/plan/step.h"

#include <string>
#include <string_view>

namespace mloadc {

std::string encodeTable(const Table &table);
Table decodeTable(std::string_view bytes);

std::string encodeConstant(const Constant &constant);
Constant decodeConstant(std::string_view bytes);

/// Without its code.
std::string encodeTask(const TaskPlan &task);
TaskPlan decodeTask(std::string_view bytes);

/// Without its code, and without a password.
std::string encodeStep(const Step &step);
/// Fills the placeholders in all its strings.
Step decodeStep(std::string_view bytes, const VariableLookup &variables);

} // namespace mloadc
