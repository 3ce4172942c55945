#pragma once

#include "frontend/syntax/antlr/tokens.h"

namespace mloadc {

/// ANTLR's parsers share what they learn of the grammar, and its 4.9 runtime reads some of that without a lock. After
/// this call the parser shares it only with those of its own thread.
void usePredictionsOfThread(antlr4::Parser &parser);

} // namespace mloadc
