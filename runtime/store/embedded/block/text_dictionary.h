#pragma once

#include "runtime/support/bytes.h"

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace mloadc::embedded {

/// Numbers distinct texts from 0, in the order in which they come.
class TextDictionary {
public:
  static constexpr size_t mostTexts = 1024;

  TextDictionary() { clear(); }

  void clear();
  size_t size() const { return textLengths.size(); }
  std::span<const int64_t> lengths() const { return textLengths; }
  std::string_view at(size_t code) const {
    return {bytes.data() + starts[code], static_cast<size_t>(textLengths[code])};
  }

  /// Gives each text its code. False, half way, if that takes more than `limit` codes. Texts need `bufferSlack`.
  bool encode(std::span<const int64_t> addresses, const int64_t *lengths, size_t limit, int64_t *codes);

private:
  /// Text of up to 24 bytes is told apart by its key alone.
  struct Key {
    uint64_t first, second, last, length;
  };
  static constexpr unsigned slotBits = 12;

  static Key keyOf(const char *text, size_t length);
  static size_t slotOf(const Key &key);
  template <bool areShort>
  bool encodeAll(std::span<const int64_t> addresses, const int64_t *lengths, size_t limit, int64_t *codes);
  int64_t findOrAdd(const char *text, size_t length, size_t limit);

  std::array<uint16_t, size_t{1} << slotBits> slots{}; ///< a code + 1
  std::array<Key, mostTexts + 1> keys;                 ///< by code + 1; the first matches nothing
  std::vector<uint16_t> usedSlots;
  std::vector<size_t> starts;
  std::vector<int64_t> textLengths;
  ByteBuffer bytes;
};

} // namespace mloadc::embedded
