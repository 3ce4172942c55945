#include "runtime/support/text.h"

#include <algorithm>

namespace mloadc {
namespace {

char upperLetter(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }
char lowerLetter(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

} // namespace

std::string upperCased(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), upperLetter);
  return result;
}

std::string lowerCased(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), lowerLetter);
  return result;
}

bool sameName(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, upperLetter, upperLetter);
}

} // namespace mloadc
