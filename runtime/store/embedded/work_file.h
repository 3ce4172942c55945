#pragma once

#include "runtime/store/embedded/store_folder.h"

namespace mloadc::embedded {

std::unique_ptr<WorkFile> makeWorkFile(HeldTable workTable);

/// Replaces the copy of a work table's file that a returning AMP holds by the other one, which went on without it.
/// A work file that is open is left alone.
void refreshWorkFile(const HeldTable &workTable, unsigned returningAmp);

} // namespace mloadc::embedded
