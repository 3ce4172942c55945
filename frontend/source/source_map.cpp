#include "frontend/source/source_map.h"

#include "frontend/source/columns.h"
#include "runtime/support/small_file.h"

#include <algorithm>

namespace mloadc {
namespace {

/// How much of a line is shown on either side of a place.
constexpr size_t excerptReach = 240;

uint32_t characterCount(std::string_view text) { return std::ranges::count_if(text, startsCharacter); }

} // namespace

SourceFile::SourceFile(std::string name, std::string bytes, bool isRunFile)
    : fileName(std::move(name)), content(plainText(std::move(bytes))), isRunFile(isRunFile), lineStarts{0} {
  for (size_t at = 0; (at = content.find('\n', at)) != std::string::npos;)
    lineStarts.push_back(++at);
}

SourcePlace SourceFile::place(size_t offset) const {
  const size_t line = std::ranges::upper_bound(lineStarts, offset) - lineStarts.begin();
  const std::string_view before = std::string_view(content).substr(lineStarts[line - 1], offset - lineStarts[line - 1]);
  const size_t column = before.size() > countedLineBytes ? before.size() : characterCount(before);
  return {.file = fileName, .line = static_cast<uint32_t>(line), .column = static_cast<uint32_t>(column + 1)};
}

const std::vector<TextSpan> &SourceFile::hiddenSpans() const {
  if (!passwords)
    passwords = isRunFile ? findPasswordsOfRunFile(content) : findPasswords(content);
  return *passwords;
}

bool SourceFile::isInPassword(size_t offset) const {
  const auto span = std::ranges::upper_bound(hiddenSpans(), offset, {}, &TextSpan::end);
  return span != hiddenSpans().end() && span->begin <= offset;
}

SourcePlace SourceFile::excerpt(size_t begin, size_t end) const {
  SourcePlace shown = place(begin);
  const size_t lineEnd = shown.line < lineStarts.size() ? lineStarts[shown.line] - 1 : content.size();
  const size_t first = std::max(lineStarts[shown.line - 1], begin - std::min(begin, excerptReach));
  const size_t last = std::min(lineEnd, begin + excerptReach);
  end = std::clamp(end, begin, last);

  const std::string before = withoutSpans(content, {first, begin}, hiddenSpans());
  const std::string marked = (isInPassword(begin) ? "..." : "") + withoutSpans(content, {begin, end}, hiddenSpans());
  shown.lineText = before + marked + withoutSpans(content, {end, last}, hiddenSpans());
  std::ranges::replace_if(shown.lineText, [](unsigned char byte) { return byte < ' ' && byte != '\t'; }, '?');
  shown.caretOffset = before.size();
  shown.width = std::max(characterCount(marked), 1U);
  return shown;
}

uint32_t SourceMap::add(std::shared_ptr<const SourceFile> file, size_t offset, size_t size,
                        std::vector<Replacement> replacements) {
  entries.push_back({nextBase, offset, std::move(file), std::move(replacements)});
  nextBase += size + 1;
  return entries.back().base;
}

uint32_t SourceMap::addJoined(size_t size, std::vector<TextOrigin> origins) {
  const uint32_t base = add(nullptr, 0, size);
  entries.back().origins = std::move(origins);
  return base;
}

SourceRange SourceMap::inFile(SourceRange range) const {
  const Entry &entry = entryAt(range.begin);
  if (entry.file)
    return range;
  const auto positionOf = [&](uint32_t position) {
    const uint32_t offset = position - entry.base;
    const TextOrigin &origin = std::ranges::upper_bound(entry.origins, offset, {}, &TextOrigin::offset)[-1];
    return origin.position + (offset - origin.offset);
  };
  return {positionOf(range.begin), positionOf(std::max(range.end, range.begin + 1) - 1) + 1};
}

size_t SourceMap::Entry::fileOffset(uint32_t position, bool isEnd) const {
  const size_t at = position - base;
  const auto after = std::ranges::partition_point(
      replacements, [&](const Replacement &replacement) { return replacement.substituted.begin + isEnd <= at; });
  size_t written = at;
  if (after != replacements.begin()) {
    const Replacement &last = after[-1];
    if (at >= last.substituted.end)
      written = last.written.end + (at - last.substituted.end);
    else
      written = isEnd ? last.written.end : last.written.begin;
  }
  return std::min(offset + written, file->text().size());
}

const SourceMap::Entry &SourceMap::entryAt(uint32_t position) const {
  return std::ranges::upper_bound(entries, position, {}, &Entry::base)[-1];
}

std::string SourceMap::placeText(SourceRange range) const {
  range = inFile(range);
  const Entry &entry = entryAt(range.begin);
  return entry.file->place(entry.fileOffset(range.begin, false)).text();
}

bool SourceMap::beginsInPassword(SourceRange range) const {
  range = inFile(range);
  const Entry &entry = entryAt(range.begin);
  return entry.file->isInPassword(entry.fileOffset(range.begin, false));
}

SourcePlace SourceMap::excerpt(SourceRange range) const {
  if (!range.hasPlace())
    return {};
  range = inFile(range);
  const Entry &entry = entryAt(range.begin);
  return entry.file->excerpt(entry.fileOffset(range.begin, false),
                             entry.fileOffset(std::max(range.begin, range.end), true));
}

} // namespace mloadc
