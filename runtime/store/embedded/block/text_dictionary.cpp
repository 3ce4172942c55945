#include "runtime/store/embedded/block/text_dictionary.h"

#include <algorithm>
#include <bit>

namespace mloadc::embedded {
namespace {

constexpr size_t keyedTextBytes = 24;

/// By a text's length: which bits of the words of its key count.
constexpr auto keyMasks = [] {
  const auto lowBytes = [](size_t bytes) { return bytes >= 8 ? ~uint64_t{0} : (uint64_t{1} << bytes * 8) - 1; };
  std::array<std::array<uint64_t, keyedTextBytes + 1>, 3> masks{};
  for (size_t length = 0; length <= keyedTextBytes; ++length) {
    masks[0][length] = lowBytes(length);
    masks[1][length] = lowBytes(length > 8 ? length - 8 : 0);
    masks[2][length] = lowBytes(length > 16 ? 8 : 0);
  }
  return masks;
}();

} // namespace

void TextDictionary::clear() {
  for (const uint16_t slot : usedSlots)
    slots[slot] = 0;
  keys[0] = {.length = UINT64_MAX};
  usedSlots.clear();
  starts.clear();
  textLengths.clear();
  bytes.resize(0);
}

// Free of branches, since the lengths of texts follow no pattern.
inline TextDictionary::Key TextDictionary::keyOf(const char *text, size_t length) {
  const size_t keyed = std::min(length, keyedTextBytes);
  return {loadAs<uint64_t>(text) & keyMasks[0][keyed], loadAs<uint64_t>(text + 8) & keyMasks[1][keyed],
          loadAs<uint64_t>(text + length - 8) & keyMasks[2][keyed], length};
}

inline size_t TextDictionary::slotOf(const Key &key) {
  return ((key.first ^ std::rotl(key.second, 21) ^ std::rotl(key.last, 43)) + key.length) * 0x9e3779b97f4a7c15 >>
         (64 - slotBits);
}

/// Gives -1 if there is no room.
[[gnu::noinline]] int64_t TextDictionary::findOrAdd(const char *text, size_t length, size_t limit) {
  const Key key = keyOf(text, length);
  size_t slot = slotOf(key);
  for (; slots[slot] != 0; slot = (slot + 1) % slots.size())
    if (keys[slots[slot]].first == key.first && at(slots[slot] - 1) == std::string_view(text, length))
      return slots[slot] - 1;
  if (size() >= std::min(limit, mostTexts))
    return -1;
  usedSlots.push_back(slot);
  starts.push_back(bytes.size());
  textLengths.push_back(static_cast<int64_t>(length));
  bytes.append(text, length);
  keys[slots[slot] = size()] = key;
  return slots[slot] - 1;
}

template <bool areShort>
bool TextDictionary::encodeAll(std::span<const int64_t> addresses, const int64_t *lengths, size_t limit,
                               int64_t *codes) {
  for (size_t index = 0; index < addresses.size(); ++index) {
    const auto *text = std::bit_cast<const char *>(addresses[index]);
    const size_t length = lengths[index];
    const Key key = areShort ? Key{loadAs<uint64_t>(text) & keyMasks[0][length], 0, 0, length} : keyOf(text, length);
    const size_t entry = slots[slotOf(key)];
    uint64_t differences = (keys[entry].first ^ key.first) | (keys[entry].length ^ length);
    if constexpr (!areShort)
      differences |= (keys[entry].second ^ key.second) | (keys[entry].last ^ key.last) | (length > keyedTextBytes);
    if (differences == 0) [[likely]] {
      codes[index] = static_cast<int64_t>(entry) - 1;
      continue;
    }
    codes[index] = findOrAdd(text, length, limit);
    if (codes[index] < 0)
      return false;
  }
  return true;
}

bool TextDictionary::encode(std::span<const int64_t> addresses, const int64_t *lengths, size_t limit, int64_t *codes) {
  constexpr int64_t wordBytes = sizeof(uint64_t);
  int64_t spare = 0; // negative once a text is longer than a word
  for (size_t index = 0; index < addresses.size(); ++index)
    spare |= wordBytes - lengths[index];
  return spare >= 0 ? encodeAll<true>(addresses, lengths, limit, codes)
                    : encodeAll<false>(addresses, lengths, limit, codes);
}

} // namespace mloadc::embedded
