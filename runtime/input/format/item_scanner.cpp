#include "runtime/input/format/item_scanner.h"

#include "runtime/input/format/byte_masks.h"
#include "runtime/input/format/input_shape.h"
#include "runtime/support/bytes.h"

#include <algorithm>
#include <bit>

namespace mloadc {

/// Splits lines whose characters are made of `Unit`s: bytes, or UTF-16's pairs of them.
template <typename Unit> class LineWalk {
public:
  LineWalk(const ItemScanner &rules, char *text, size_t size) : rules(rules), text(text), size(size) {}

  size_t takeLines(size_t at, BatchBuilder &batch, std::vector<std::string_view> &undecoded) {
    const bool decodes = rules.shape->text.needsDecoding();
    for (;;) {
      const size_t lineEnd = find(at, size, rules.lineEnd, rules.lineEnd);
      if (lineEnd == size || lineEnd - at < 2 * unit || unitAt(at) == rules.markStart)
        return at;
      end = lineEnd - (unitAt(lineEnd - unit) == rules.carriageReturn ? unit : 0);
      if (unitAt(end - unit) == rules.carriageReturn || !takeItems(at, batch))
        return at;
      if (decodes)
        undecoded.emplace_back(text + at, end - at);
      at = lineEnd + unit;
    }
  }

private:
  using Mark = ItemScanner::Mark;
  static constexpr size_t unit = sizeof(Unit);

  Mark unitAt(size_t at) const { return loadAs<Unit>(text + at); }

  uint64_t placesOf(size_t at, Mark wanted) const {
    const uint64_t first = bitsWhere(text + at, static_cast<char>(wanted));
    if constexpr (unit == 1)
      return first;
    constexpr uint64_t evenPlaces = 0x5555'5555'5555'5555;
    return first & bitsWhere(text + at, static_cast<char>(wanted >> 8)) >> 1 & evenPlaces;
  }

  /// The first of either from `at` on, or else `until`.
  size_t find(size_t at, size_t until, Mark one, Mark other) const {
    for (; at < until; at += scanBlockBytes)
      if (const uint64_t places = placesOf(at, one) | (other == one ? 0 : placesOf(at, other)); places != 0)
        return at + std::countr_zero(places) + unit <= until ? at + std::countr_zero(places) : until;
    return until;
  }

  bool isDelimiterAt(size_t at) const {
    const std::string &delimiter = rules.delimiter;
    if (at + delimiter.size() > end)
      return false;
    if (delimiter.size() > sizeof(uint64_t))
      return std::memcmp(text + at, delimiter.data(), delimiter.size()) == 0;
    return (loadAs<uint64_t>(text + at) ^ delimiterWord) << (64 - 8 * delimiter.size()) == 0;
  }

  /// The first delimiter from `at` on, or else the end of the line. Each call must start later than the one before.
  size_t nextDelimiter(size_t at) {
    for (;;) {
      while (candidates == 0) {
        block += scanBlockBytes;
        if (block >= end)
          return end;
        candidates = placesOf(block, rules.delimiterStart);
      }
      const size_t place = block + std::countr_zero(candidates);
      if (place >= end)
        return end;
      candidates &= candidates - 1;
      if (place >= at && isDelimiterAt(place))
        return place;
    }
  }

  /// False, with nothing written, unless the UTF-16 is all ASCII.
  bool narrow(size_t begin, size_t stop) {
    constexpr int16_t lanes = 16;
    using Wide = int16_t __attribute__((ext_vector_type(lanes)));
    using Narrow = char __attribute__((ext_vector_type(lanes)));
    constexpr Wide laneNumbers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const size_t count = (stop - begin) / unit;
    for (size_t done = 0; done < count; done += lanes) {
      Wide units;
      std::memcpy(&units, text + begin + done * unit, sizeof units);
      if (swapsBytes)
        units = units << 8 | (units >> 8 & 0xFF);
      const Wide present = laneNumbers < static_cast<int16_t>(std::min<size_t>(count - done, lanes));
      if (__builtin_reduce_or(units & present & static_cast<int16_t>(0xFF80)) != 0)
        return false;
      const Narrow bytes = __builtin_convertvector(units, Narrow);
      std::memcpy(out + done, &bytes, sizeof bytes);
    }
    out += count;
    return true;
  }

  /// Adds a part of the item in hand.
  [[gnu::always_inline]] void copy(size_t begin, size_t stop) {
    constexpr size_t usualItem = 32;
    itemBytes += stop - begin;
    if (!decodesItem) {
      std::memmove(out, text + begin, usualItem);
      if (stop - begin > usualItem)
        std::memmove(out, text + begin, stop - begin);
      out += stop - begin;
    } else if (unit == 1 || !narrow(begin, stop)) {
      out = rules.shape->text.decode({text + begin, stop - begin}, out);
    }
  }

  /// These two leave `at` at the delimiter after the item, or at the end of the line.
  [[gnu::always_inline]] bool takePlain(size_t &at) {
    const size_t first = at;
    size_t begin = at, lowest = at;
    at = nextDelimiter(at);
    while (rules.delimiterEscape != ItemScanner::absent && at < end && at > lowest &&
           unitAt(at - unit) == rules.delimiterEscape) {
      copy(begin, at - unit);
      begin = at;
      lowest = at + rules.delimiter.size();
      at = nextDelimiter(lowest);
    }
    size_t stop = at;
    while (stop > lowest && unitAt(stop - unit) == rules.trailingPadding)
      stop -= unit;
    copy(begin, stop);
    if (rules.openQuote == ItemScanner::absent || stop == first)
      return true;
    // Quotes after a blank are data, which deserves a warning.
    return !rules.needsQuotes &&
           (unitAt(first) != rules.blank || find(first, at, rules.openQuote, rules.openQuote) == at);
  }

  bool takeQuoted(size_t &at) {
    const Mark escape = rules.quoteEscape == ItemScanner::absent ? rules.closeQuote : rules.quoteEscape;
    size_t begin = at += unit;
    for (;;) {
      at = find(at, end, rules.closeQuote, escape);
      if (at == end)
        return false;
      const bool closes = unitAt(at) == rules.closeQuote;
      const Mark next = at + unit < end ? unitAt(at + unit) : ItemScanner::absent;
      if (next == rules.closeQuote || (!closes && (next == escape || next == rules.openQuote))) {
        copy(begin, at);
        begin = at + unit;
        at += 2 * unit;
      } else if (closes) {
        break;
      } else {
        at += unit;
      }
    }
    copy(begin, at);
    for (at += unit; at < end && unitAt(at) == rules.trailingPadding;)
      at += unit;
    return at == end || isDelimiterAt(at);
  }

  bool takeItems(size_t at, BatchBuilder &batch) {
    block = at;
    candidates = placesOf(at, rules.delimiterStart);
    out = text + batch.textEnd;
    uint32_t *bound = batch.bounds;
    for (const ItemScanner::Field &field : rules.fields) {
      if (at > end)
        return false;
      while (at < end && unitAt(at) == rules.leadingPadding)
        at += unit;
      *bound++ = out - text;
      itemBytes = 0;
      decodesItem = field.decoded;
      if (!(at < end && unitAt(at) == rules.openQuote ? takeQuoted(at) : takePlain(at)) || itemBytes > field.limit)
        return false;
      ++out;
      at += rules.delimiter.size();
    }
    if (at < end && !rules.takesSurplus)
      return false;
    if (at < end)
      batch.noteSurplus();
    *bound = batch.textEnd = out - text;
    batch.accept(rules.fields.size());
    return true;
  }

  static uint64_t firstWordOf(std::string bytes) {
    bytes.resize(sizeof(uint64_t));
    return loadAs<uint64_t>(bytes.data());
  }

  const ItemScanner &rules;
  char *const text;
  const size_t size;
  const uint64_t delimiterWord = firstWordOf(rules.delimiter);
  const bool swapsBytes = rules.shape->text.swapsBytes();

  size_t end = 0;          ///< of the line in hand, without its line end
  size_t block = 0;        ///< where `candidates` count from
  uint64_t candidates = 0; ///< the places not yet passed where a delimiter may start
  char *out = nullptr;
  size_t itemBytes = 0; ///< as they were read
  bool decodesItem = false;
};

std::optional<ItemScanner> ItemScanner::forShape(const InputShape &shape) {
  const InputSpec &spec = shape.spec;
  if (!shape.items || shape.framing.kind != Framing::Kind::Lines || spec.fields.empty() || spec.continueIf ||
      spec.inmod)
    return std::nullopt;
  const ItemSplitter &items = *shape.items;
  const size_t unit = items.unit;
  const auto firstUnitOf = [unit](std::string_view bytes) -> Mark {
    return bytes.empty() ? absent : unit == 1 ? loadAs<uint8_t>(bytes.data()) : loadAs<uint16_t>(bytes.data());
  };
  std::vector<Mark> taken;
  for (size_t at = 0; at < items.delimiter.size(); at += unit)
    taken.push_back(firstUnitOf(std::string_view(items.delimiter).substr(at)));
  bool suits = true;
  const auto claim = [&](bool isUsed, const std::string &character) {
    if (!isUsed || character.empty())
      return absent;
    suits = suits && character.size() == unit && std::ranges::count(taken, firstUnitOf(character)) == 0;
    return taken.emplace_back(firstUnitOf(character));
  };

  const bool quoted = spec.quote != QuoteMode::No;
  ItemScanner scanner;
  scanner.shape = &shape;
  scanner.delimiter = items.delimiter;
  scanner.delimiterStart = taken.front();
  scanner.lineEnd = claim(true, shape.framing.lineEnd);
  scanner.carriageReturn = claim(true, shape.framing.carriageReturn);
  scanner.markStart = firstUnitOf(shape.framing.byteOrderMark);
  scanner.blank = firstUnitOf(items.blank);
  const Mark padding = claim(spec.trim != TrimMode::None, items.padding);
  scanner.leadingPadding = items.trimsLeading ? padding : absent;
  scanner.trailingPadding = items.trimsTrailing ? padding : absent;
  scanner.openQuote = claim(quoted, items.openQuote);
  scanner.closeQuote = items.closeQuote == items.openQuote ? scanner.openQuote : claim(quoted, items.closeQuote);
  scanner.delimiterEscape = claim(true, items.delimiterEscape);
  scanner.quoteEscape =
      items.quoteEscape == items.delimiterEscape ? scanner.delimiterEscape : claim(quoted, items.quoteEscape);
  scanner.needsQuotes = spec.quote == QuoteMode::Yes;
  // Items beyond the layout may hold line breaks in quotes, or be mere padding.
  scanner.takesSurplus = items.connector.excessItems == Mending::WithoutLog && !quoted && padding == absent;
  scanner.fields.reserve(spec.fields.size());
  for (const FieldSpec &field : spec.fields)
    scanner.fields.push_back({itemLimit(field), shape.text.needsDecoding() && !field.type.isBytes()});
  return suits ? std::optional(std::move(scanner)) : std::nullopt;
}

size_t ItemScanner::takeRegularLines(size_t at, size_t size, BatchBuilder &batch,
                                     std::vector<std::string_view> &undecoded) const {
  return shape->text.unit() == 1 ? LineWalk<uint8_t>(*this, batch.text, size).takeLines(at, batch, undecoded)
                                 : LineWalk<uint16_t>(*this, batch.text, size).takeLines(at, batch, undecoded);
}

} // namespace mloadc
