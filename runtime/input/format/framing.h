// Where one record of an input ends and the next begins.
//
// A Framing is settled once for an input (choose_framing.cpp) and then never changes, so threads share it. It keeps
// no position either: `next` is given the bytes from a record's start on, and answers with a Frame, or asks for more.
//
//   bytes  "a,b\r\nc,"   gives the frame {bytes "a,b\r\n", record "a,b"}; then "c," gives nothing, until more comes
//
// Its answer never depends on where the bytes happen to stop. That is why a pipe, a file and a chunk of a file all
// give the same records.
#pragma once

#include "runtime/plan/input_spec.h"
#include "runtime/support/marks.h"
#include "runtime/values/rules.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace mloadc {

/// The longest record, with its framing.
inline constexpr size_t maxRecordBytes = size_t{4} << 20;

/// How much of an input's start decides its framing, and is kept to explain a failure.
inline constexpr size_t headBytes = size_t{64} << 10;

/// The input cannot be read from this record on. Whoever knows the record's number makes a JobError of it.
class BrokenRecord : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Finds the fields of a record that is not delimited.
class FieldWalker {
public:
  FieldWalker() = default;
  FieldWalker(const InputSpec &spec, const DataRules &rules);

  /// The length of every record, unless a field's varies.
  std::optional<size_t> fixedLength() const;
  /// The length of the record that `bytes` starts with; nothing if they end inside it. Throws BrokenRecord.
  /// `fields` gains the bytes of each field that is whole, without its length.
  std::optional<size_t> walk(std::string_view bytes, std::vector<std::string_view> *fields = nullptr) const;

private:
  struct Step {
    std::string name;
    uint32_t position;
    uint32_t prefix; ///< the size of its length; 0 if it has none
    uint32_t width;  ///< at most
  };

  std::vector<Step> steps;
  size_t indicatorBytes = 0;
  bool bigEndian = false;
};

struct Frame {
  std::string_view bytes;  ///< all that the record takes in the input
  std::string_view record; ///< without its length, line end or byte order mark
  bool filler = false;     ///< only the Ctrl-Z that closes a DOS file
};

class QuotedLines;

struct Framing {
  using Kind = FramingKind;

  /// Decides from the script and from `head`, the input's first bytes. Nothing if it needs more of them.
  static std::optional<Framing> choose(const InputSpec &spec, const DataRules &rules, std::string_view head,
                                       bool atEnd);
  /// Where there is no input to look at: for the records of an INMOD routine, and for writing.
  static Framing fromScriptAlone(const InputSpec &spec, const DataRules &rules);

  /// The record that `bytes` starts with; nothing if they end inside it. `atEnd` says that the input ends
  /// with them. Throws BrokenRecord.
  std::optional<Frame> next(std::string_view bytes, bool atEnd, bool isHeader = false) const;
  /// As `next`, but one line, whatever its quotes.
  std::optional<Frame> nextLine(std::string_view bytes, bool atEnd) const;
  /// A record with its framing.
  std::string frame(std::string_view record) const;

  Kind kind = Kind::Lines;
  bool bigEndian = false;   ///< of lengths, and of UTF-16
  size_t openingMark = 0;   ///< the size of the byte order mark that the input starts with
  bool countsItself = true; ///< a descriptor's length includes the descriptor
  uint8_t countBytes = 2;   ///< of the length before a Counted or Marked record
  size_t fixedBytes = 0;
  FieldWalker fields;

  // Characters as the input spells them. Those that are empty are data.
  std::string lineEnd;
  std::string carriageReturn;
  std::string byteOrderMark;
  std::string endOfFile;
  bool needsLastLineEnd = false;
  std::shared_ptr<const QuotedLines> quotedLines; ///< if a record may have several lines

private:
  std::optional<Frame> nextOfLines(std::string_view bytes, bool atEnd, bool isHeader) const;
  std::optional<Frame> nextByLayout(std::string_view bytes) const;
  std::optional<Frame> nextCounted(std::string_view bytes) const;
};

/// Whether the first three records, or all if there are fewer, have this framing. Nothing if it is too early to say.
std::optional<bool> startsWithRecords(const Framing &framing, std::string_view head, bool atEnd);

/// Its records hold characters and nothing else.
bool isPureText(const InputSpec &spec);

uint16_t loadLength(const char *at, bool bigEndian);
std::string lengthBytes(size_t length, bool bigEndian);

} // namespace mloadc
