// Finds the here-documents of a shell or Perl script, without running it.
//
// This is no parser of the shell. Each command line is cut into words by itself, so a construct that is misread costs
// that line and not the rest of the file.
#pragma once

#include "runtime/script/characters.h"

#include <string>
#include <string_view>
#include <vector>

namespace mloadc {

struct HereDocument {
  TextSpan opener; ///< `<<EOF`
  TextSpan body;
  std::string delimiter;
  char quote = 0;          ///< what the delimiter is quoted with, if anything
  bool stripsTabs = false; ///< `<<-`
  /// The shell finds no line that ends it. `body` then stops at one that only looks like it, if there is one.
  bool isUnclosed = false;
  /// The words of the command that reads it, and of those after that in the pipeline, each from its program on.
  std::vector<std::vector<std::string>> pipeline;
  /// It goes to a file to which the script adds other text too.
  bool isPartOfFile = false;
};

/// In order. Those within a here-document that a shell reads, as under `ssh`, are given in its place.
std::vector<HereDocument> findHereDocuments(std::string_view script);

} // namespace mloadc
