// How BTEQ cuts its input.
//
// A command ends with its line. A statement ends at a `;`, and so does its request if nothing follows on that line.
// `.IF condition THEN` is a statement by itself, and its action is the next one. Comments do not nest.
#pragma once

#include "runtime/script/splitter.h"

namespace mloadc {

/// `from` is at something other than a blank. A comment between requests is a statement without a body.
RawStatement splitBteqStatement(std::string_view text, size_t from);

/// As `enclosureAt`.
Enclosure bteqEnclosureAt(std::string_view text, size_t at, bool inCommand);

bool isBteqCommand(const StatementHead &head);

/// Whether an argument of `bteq` begins a command, as `.LOGON` does, and is no file's name.
bool beginsBteqCommand(std::string_view argument);

} // namespace mloadc
