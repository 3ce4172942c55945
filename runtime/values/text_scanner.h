// Reads the parts of a date, a time or a FORMAT phrase from left to right.
#pragma once

#include "runtime/support/text.h"
#include "runtime/values/characters.h"
#include "runtime/values/exact.h"

#include <string_view>

namespace mloadc {

/// A `take` that fails takes nothing.
struct TextScanner {
  std::string_view rest;

  bool atEnd() const { return rest.empty(); }
  char peek() const { return rest.empty() ? '\0' : rest.front(); }
  char takeAny() {
    const char character = rest.front();
    rest.remove_prefix(1);
    return character;
  }
  bool take(char character) {
    if (!rest.starts_with(character))
      return false;
    rest.remove_prefix(1);
    return true;
  }
  /// In any letter case.
  bool takeWord(std::string_view word) {
    if (!sameName(rest.substr(0, word.size()), word))
      return false;
    rest.remove_prefix(word.size());
    return true;
  }
  void skipBlanks() {
    while (take(' ')) {
    }
  }
  size_t digitsAhead() const {
    size_t count = 0;
    while (count < rest.size() && isDigit(rest[count]))
      ++count;
    return count;
  }
  /// As many digits as there are, up to `most`, which is at most 9.
  bool takeNumber(size_t least, size_t most, int &number) {
    size_t count = 0;
    int value = 0;
    for (; count < most && count < rest.size() && isDigit(rest[count]); ++count)
      value = value * 10 + (rest[count] - '0');
    if (count < least)
      return false;
    rest.remove_prefix(count);
    number = value;
    return true;
  }
  /// Up to `most` digits of a second's fraction, as microseconds.
  int takeMicros(size_t most) {
    const size_t before = rest.size();
    int digits = 0;
    takeNumber(0, most, digits);
    return digits * static_cast<int>(powersOfTen[6 - (before - rest.size())]);
  }
};

} // namespace mloadc
