// Leads from a position in a substituted statement back to what the user typed.
#pragma once

#include "frontend/diagnostics/diagnostics.h"
#include "frontend/source/passwords.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace mloadc {

class SourceFile {
public:
  /// Takes the byte order mark and the CR of each CR LF off the bytes, and turns UTF-16 into UTF-8.
  SourceFile(std::string name, std::string bytes, bool isRunFile = false);

  const std::string &name() const { return fileName; }
  const std::string &text() const { return content; }

  SourcePlace place(size_t offset) const;
  /// In place of the passwords of LOGON commands.
  void hideOnly(std::vector<TextSpan> spans) { passwords = std::move(spans); }
  bool isInPassword(size_t offset) const;
  /// The place with its line.
  SourcePlace excerpt(size_t begin, size_t end) const;

private:
  const std::vector<TextSpan> &hiddenSpans() const;

  std::string fileName;
  std::string content;
  bool isRunFile;
  std::vector<size_t> lineStarts;
  mutable std::optional<std::vector<TextSpan>> passwords; ///< found when they are first needed
};

/// A variable in a statement, and the text that took its place. Both count from the statement's start.
struct Replacement {
  TextSpan written;
  TextSpan substituted;
};

class SourceMap final : public PlaceFinder {
public:
  /// Numbers a statement that was written at `offset` and has `size` bytes now. Gives the number of its first byte.
  uint32_t add(std::shared_ptr<const SourceFile> file, size_t offset, size_t size,
               std::vector<Replacement> replacements = {});
  /// The same for text that was put together from bytes that have their numbers already.
  uint32_t addJoined(size_t size, std::vector<TextOrigin> origins);
  /// The bytes numbered so far.
  size_t size() const { return nextBase; }

  /// `file:line:column`
  std::string placeText(SourceRange range) const;
  SourcePlace excerpt(SourceRange range) const override;
  bool beginsInPassword(SourceRange range) const;

private:
  struct Entry {
    uint32_t base;
    size_t offset;
    std::shared_ptr<const SourceFile> file;
    std::vector<Replacement> replacements;
    std::vector<TextOrigin> origins = {}; ///< in place of a file

    /// A position within a variable's value leads to the variable's start, or to its end if `isEnd`.
    size_t fileOffset(uint32_t position, bool isEnd) const;
  };

  const Entry &entryAt(uint32_t position) const;
  /// The same range in text that has a file.
  SourceRange inFile(SourceRange range) const;

  std::vector<Entry> entries;
  uint32_t nextBase = 1;
};

} // namespace mloadc
