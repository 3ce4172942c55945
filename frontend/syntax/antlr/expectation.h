#pragma once

#include "frontend/syntax/antlr/tokens.h"

namespace mloadc {

/// Says in plain words why the tokens do not match the rule: where they stop making sense, what could stand there,
/// and the likely slip.
SyntaxError explainMismatch(const G &parser, size_t rule, const std::vector<Token *> &tokens,
                            const StatementLexer &lexer);

} // namespace mloadc
