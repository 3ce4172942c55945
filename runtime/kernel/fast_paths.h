// The common cases of conversions and operators, for generated code to try before the general routine.
//
// A fast path never reports an error. What it does not recognise it answers with `notRecognised`, and the general
// routine then judges it. It may be given the words of a NULL: any number, or empty text. It reads text in whole
// vectors, within `bufferSlack`.
//
// Arguments after the value are constants at each call. `limit` is the largest magnitude that the result may have,
// and `longest` the most bytes that the text can have.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace mloadc {

inline constexpr int64_t notRecognised = INT64_MIN;
/// The most digits of which every number fits a word.
inline constexpr int64_t wordDigits = 18;
/// The longest text that the `_short` comparisons take.
inline constexpr uint64_t shortTextBytes = 16;

enum class WordRounding : int64_t { Truncate, HalfToEven, HalfAway };

/// How a date of digits is spelt.
struct DateShape {
  /// From a picture of YYYY, MM, DD and up to 8 separators. Any separator from the blank to `/` will do for one.
  constexpr explicit DateShape(std::string_view picture)
      : width(picture.size()), yearAt(picture.find('Y')), monthAt(picture.find('M')), dayAt(picture.find('D')) {
    span.fill('\xff');
    for (size_t at = 0; at < picture.size(); ++at) {
      const bool digit = picture[at] >= 'A';
      least[at] = digit ? '0' : ' ';
      span[at] = digit ? 9 : '/' - ' ';
    }
    span[monthAt] = 1;
  }

  std::array<char, 16> least{}; ///< of each byte
  std::array<char, 16> span{};  ///< how far it may be above that
  uint8_t width;
  uint8_t yearAt;
  uint8_t monthAt;
  uint8_t dayAt;
};

inline constexpr DateShape isoDateShape{"YYYY-MM-DD"};

extern "C" {

// inline_paths.cpp is also compiled to bitcode, so that these can be inlined.

int64_t mloadc_parse_integer(const char *text, uint64_t length, int64_t limit);
int64_t mloadc_parse_decimal(const char *text, uint64_t length, int64_t precision, int64_t scale);
/// Digits alone. For the last byte `lastDigits` gives its digit, 10 more for a minus sign, or more still if it is bad.
int64_t mloadc_parse_zoned(const char *text, uint64_t length, const uint8_t *lastDigits);
int64_t mloadc_parse_date(const char *text, uint64_t length, const DateShape *shape);
/// Two's complement, of up to 8 bytes.
int64_t mloadc_decode_integer(const char *bytes, int64_t width, int64_t bigEndian);
/// Of up to 10 bytes.
int64_t mloadc_decode_packed(const char *bytes, int64_t width, int64_t limit);
/// From Teradata's integer form.
int64_t mloadc_decode_date(int64_t integer);
int64_t mloadc_add(int64_t left, int64_t right, int64_t limit);
int64_t mloadc_subtract(int64_t left, int64_t right, int64_t limit);
int64_t mloadc_multiply(int64_t left, int64_t right, int64_t limit);
int64_t mloadc_scale_down(int64_t units, int64_t divisor, WordRounding rounding, int64_t limit);
/// Zero if two short ASCII texts are equal.
int64_t mloadc_differ_short(const char *left, uint64_t leftLength, const char *right, uint64_t rightLength,
                            int64_t caseSpecific);
/// Whether every character set reads the text alike, and every column takes it.
int64_t mloadc_is_plain_ascii(const char *text, uint64_t length, uint64_t longest);
uint64_t mloadc_unpadded_length(const char *text, uint64_t length, uint64_t longest, int64_t pad);
void mloadc_copy_text(char *to, const char *text, uint64_t length, uint64_t longest);
uint64_t mloadc_mix_hash(uint64_t state, uint64_t word);
uint64_t mloadc_finish_hash(uint64_t state);

// called_paths.cpp has those that are too long or too rare to inline.

/// Takes outer blanks, a plus sign and any number of digits too.
int64_t mloadc_parse_padded(const char *text, uint64_t length, int64_t scale, int64_t limit);
/// `YYYY-MM-DD HH:MI:SS`, and up to `scale` digits of fraction.
int64_t mloadc_parse_timestamp(const char *text, uint64_t length, int64_t scale);
/// Writes `table[byte]` for each byte, and may overrun within `bufferSlack`.
void mloadc_translate(char *to, const char *text, uint64_t length, const char *table);
int64_t mloadc_compare_text(const char *left, uint64_t leftLength, const char *right, uint64_t rightLength,
                            int64_t repertoire, int64_t caseSpecific);
uint64_t mloadc_hash_text(const char *text, uint64_t length, int64_t repertoire);
uint64_t mloadc_hash_value(int64_t low, int64_t high, int64_t kind, int64_t precision);
}

} // namespace mloadc
