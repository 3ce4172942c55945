// FORMAT settles most of a framing. The input's first bytes settle what a script cannot say: the byte order
// mark, the line end, and whether a mainframe's data set kept its record descriptor words. The choice never
// depends on how many bytes happen to have come down a pipe.
#include "runtime/input/format/framing.h"
#include "runtime/input/format/quoted_lines.h"
#include "runtime/support/errors.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {
namespace {

using Family = ClientCharset::Family;

constexpr std::string_view utf8Mark = "\xEF\xBB\xBF";
constexpr std::string_view littleEndianMark = "\xFF\xFE";
constexpr std::string_view bigEndianMark = "\xFE\xFF";
constexpr std::string_view ebcdicLineEnds = "\x15\x25";

Framing asFormatSays(const InputSpec &spec, const DataRules &rules) {
  return {.kind = traitsOf(spec.format).framing,
          .bigEndian = rules.charset.mainframe(),
          .countBytes = traitsOf(spec.format).lengthBytes,
          .fields = FieldWalker(spec, rules)};
}

/// Gives `framing` descriptors if the data set has them. False if it is too early to say.
bool findDescriptors(Framing &framing, const InputSpec &spec, std::string_view head, bool atEnd) {
  // z/OS counts the descriptor in the length, and GnuCOBOL does not.
  for (const bool countsItself : {true, false}) {
    const Framing candidate{.kind = Framing::Kind::Descriptor, .bigEndian = true, .countsItself = countsItself};
    const std::optional<bool> fits = startsWithRecords(candidate, head, atEnd);
    if (!fits)
      return false;
    if (!*fits)
      continue;
    if (countsItself && startsWithRecords(candidate, candidate.next(head, atEnd)->record, true) == true)
      throw JobError(fmt::format("{} has block descriptor words, which are not supported; transfer the data set with "
                                 "its record descriptor words alone",
                                 spec.file));
    framing.kind = candidate.kind;
    framing.countsItself = countsItself;
    break;
  }
  return true;
}

bool findByteOrderMark(Framing &framing, const DataRules &rules, std::string_view head, bool atEnd) {
  if (rules.charset.mainframe())
    return true;
  const bool wide = rules.charset.family == Family::Utf16;
  if (!atEnd && (wide ? head.size() < 2 : head.size() < utf8Mark.size() && utf8Mark.starts_with(head)))
    return false;
  framing.bigEndian = wide && head.starts_with(bigEndianMark);
  // Teradata itself skips the mark of the client's character set.
  if (rules.strict && !wide && rules.charset.family != Family::Utf8)
    return true;
  const std::string_view mark = !wide ? utf8Mark : framing.bigEndian ? bigEndianMark : littleEndianMark;
  framing.openingMark = head.starts_with(mark) ? mark.size() : 0;
  if (!rules.strict)
    framing.byteOrderMark = mark;
  return true;
}

/// A spreadsheet that ends its rows in CR still breaks the lines of a cell with LF.
bool firstLineFeedIsQuoted(const Framing &framing, const InputSpec &spec, const DataRules &rules,
                           std::string_view head) {
  if (!QuotedLines::areAllowed(spec, rules) || framing.carriageReturn.size() != 1)
    return false;
  const std::string_view before = head.substr(0, head.find(framing.lineEnd));
  const size_t lastReturn = before.rfind(framing.carriageReturn);
  if (lastReturn == std::string_view::npos)
    return false;
  const QuotedLines quotes(spec, ClientText(rules.charset, framing.bigEndian), framing);
  const std::string_view firstRow = before.substr(0, before.find(framing.carriageReturn));
  return !quotes.mayGoOn(firstRow) && quotes.mayGoOn(before.substr(lastReturn + 1));
}

bool findLineEnd(Framing &framing, const InputSpec &spec, const DataRules &rules, std::string_view head, bool atEnd) {
  const auto spelt = [&](char control) {
    return rules.charset.family == Family::Utf16 ? lengthBytes(control, framing.bigEndian) : std::string{control};
  };
  const auto allowed = [&](char control) {
    const bool delimits = isDelimited(spec.format) && spec.delimiter.find(control) != std::string::npos;
    return rules.strict || delimits ? std::string() : spelt(control);
  };
  const bool wholeHead = atEnd || head.size() >= headBytes;
  head = head.substr(0, headBytes);
  const auto inHead = [&](const std::string &character) {
    return !character.empty() && findAligned(head, character, character.size()) != std::string_view::npos;
  };

  framing.needsLastLineEnd = rules.strict;
  framing.carriageReturn = allowed('\r');
  if (rules.charset.mainframe()) {
    const size_t first = head.find_first_of(ebcdicLineEnds);
    framing.lineEnd = first == std::string_view::npos ? ebcdicLineEnds[0] : head[first];
  } else {
    framing.lineEnd = spelt('\n');
    framing.endOfFile = allowed('\x1A');
  }
  const bool hasLineFeed = inHead(framing.lineEnd);
  if (hasLineFeed && !firstLineFeedIsQuoted(framing, spec, rules, head))
    return true;
  if (inHead(framing.carriageReturn)) {
    framing.lineEnd = framing.carriageReturn;
    framing.carriageReturn.clear();
  }
  return hasLineFeed || wholeHead;
}

void frameByGivenLength(Framing &framing, const InputSpec &spec) {
  const size_t layoutBytes = framing.fields.fixedLength().value_or(0);
  if (layoutBytes > spec.recordLength && !spec.continueIf)
    throw JobError(fmt::format("--lrecl gives {} records of {} bytes, but its layout takes {}", spec.file,
                               spec.recordLength, layoutBytes),
                   UserError);
  framing.kind = Framing::Kind::Fixed;
  framing.fixedBytes = spec.recordLength;
  framing.lineEnd.clear();
}

/// Whether nothing in the input shows where its records end. Nothing if it is too early to say.
std::optional<bool> lacksRecordEnds(const Framing &framing, const InputSpec &spec, const DataRules &rules,
                                    std::string_view head, bool atEnd) {
  if (framing.kind == Framing::Kind::Lines) {
    // `findLineEnd` has waited for a line end, or else for the whole head.
    head = head.substr(0, headBytes);
    return head.size() >= std::min<size_t>(spec.recordLength, headBytes) &&
           findAligned(head, framing.lineEnd, framing.lineEnd.size()) == std::string_view::npos;
  }
  if (spec.formatGiven || rules.charset.mainframe())
    return framing.kind == Framing::Kind::ByFields || !spec.formatGiven;
  const std::optional<bool> hasDefaultFormat = startsWithRecords(framing, head, atEnd);
  return hasDefaultFormat ? std::optional(!*hasDefaultFormat) : std::nullopt;
}

void frameByLayout(Framing &framing, const InputSpec &spec) {
  if (spec.continueIf)
    throw JobError(
        fmt::format("CONTINUEIF cannot be used on {} without --lrecl: nothing marks where its records end", spec.file),
        UserError);
  const std::optional<size_t> length = framing.fields.fixedLength();
  if (length && (*length == 0 || *length > maxRecordBytes))
    throw JobError(fmt::format("the layout for {} takes {} bytes, but a record takes from 1 byte to {} MiB", spec.file,
                               *length, maxRecordBytes >> 20),
                   UserError);
  framing.kind = length ? Framing::Kind::Fixed : Framing::Kind::ByFields;
  framing.fixedBytes = length.value_or(0);
}

} // namespace

std::optional<bool> startsWithRecords(const Framing &framing, std::string_view head, bool atEnd) {
  try {
    for (int record = 0; record < 3; ++record) {
      const std::optional<Frame> frame = framing.next(head, atEnd);
      if (!frame)
        return atEnd ? std::optional(record > 0) : std::nullopt;
      if (frame->record.empty() && record == 0)
        return false;
      head.remove_prefix(frame->bytes.size());
    }
    return true;
  } catch (const BrokenRecord &) {
    return false;
  }
}

Framing Framing::fromScriptAlone(const InputSpec &spec, const DataRules &rules) {
  const bool mainframe = rules.charset.mainframe();
  Framing framing = asFormatSays(spec, rules);
  if (framing.kind == Kind::Lines)
    findLineEnd(framing, spec, rules, {}, true);
  else if (framing.kind != Kind::ByFields && mainframe && !spec.formatGiven)
    framing.kind = Kind::Descriptor;
  return framing;
}

std::optional<Framing> Framing::choose(const InputSpec &spec, const DataRules &rules, std::string_view head,
                                       bool atEnd) {
  const bool mainframe = rules.charset.mainframe();
  Framing framing = asFormatSays(spec, rules);
  if (mainframe && framing.kind != Kind::ByFields && framing.countBytes == 2 &&
      !findDescriptors(framing, spec, head, atEnd))
    return std::nullopt;
  if (framing.kind == Kind::Descriptor)
    return framing;
  if (isPureText(spec) && !findByteOrderMark(framing, rules, head, atEnd))
    return std::nullopt;
  if (framing.kind == Kind::Lines && !findLineEnd(framing, spec, rules, head, atEnd))
    return std::nullopt;
  const std::optional<bool> takesGivenLength =
      spec.recordLength != 0 ? lacksRecordEnds(framing, spec, rules, head, atEnd) : false;
  if (!takesGivenLength)
    return std::nullopt;

  if (*takesGivenLength) {
    frameByGivenLength(framing, spec);
  } else if (framing.kind == Kind::Lines) {
    if (QuotedLines::areAllowed(spec, rules))
      framing.quotedLines = std::make_shared<QuotedLines>(spec, ClientText(rules.charset, framing.bigEndian), framing);
  } else if (framing.kind == Kind::ByFields || (mainframe && !spec.formatGiven)) {
    frameByLayout(framing, spec);
  }
  return framing;
}

} // namespace mloadc
