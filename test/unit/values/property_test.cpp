// Properties over seeded random values.
#include "runtime/values/calendar.h"
#include "runtime/values/characters.h"
#include "runtime/values/exact.h"
#include "runtime/values/hash.h"
#include "test/unit/values/calculator.h"

#include <cstdio>
#include <random>

namespace mloadc::calculator {
namespace {

class Property : public testing::Test {
protected:
  unsigned below(unsigned limit) { return chance() % limit; }
  template <typename List> auto pick(const List &list) { return list[below(std::size(list))]; }

  /// Of up to `digits` digits, often with runs of 0, 5 and 9, where rounding goes wrong.
  Term anyDecimal(unsigned digits) {
    const unsigned precision = 1 + below(digits);
    Int128 units = 0;
    for (unsigned count = below(precision + 1); count != 0; --count)
      units = units * 10 + pick(std::string_view("0000559999123478")) - '0';
    return Constant::from(decimal(precision, below(precision + 1)), Value::ofWide(below(2) != 0 ? units : -units));
  }

  std::string anyText(const std::vector<std::string> &pieces, unsigned most) {
    std::string text;
    for (unsigned count = below(most + 1); count != 0; --count)
      text += pick(pieces);
    return text;
  }

  std::mt19937_64 chance{20240229};
};

using Huge = _BitInt(512);

Huge hugePower(int exponent) { return exponent == 0 ? 1 : 10 * hugePower(exponent - 1); }
Huge hugeSize(Huge value) { return value < 0 ? -value : value; }

// The result is checked against the exact fraction, by multiplication alone.
TEST_F(Property, DecimalArithmeticGivesTheNearestValue) {
  int results = 0;
  for (int round = 0; round < 3000; ++round) {
    const Constant left = anyDecimal(38).constant;
    const Constant right = anyDecimal(38).constant;
    const Opcode opcode = pick(std::vector{Opcode::Add, Opcode::Subtract, Opcode::Multiply, Opcode::Divide});
    const Huge first = unitsOf(left.type, left.value()) * hugePower(right.type.scale);
    const Huge second = unitsOf(right.type, right.value()) * hugePower(left.type.scale);
    Huge numerator = opcode == Opcode::Add ? first + second : first - second;
    Huge denominator = hugePower(left.type.scale + right.type.scale);
    if (opcode == Opcode::Multiply) {
      numerator = Huge{unitsOf(left.type, left.value())} * unitsOf(right.type, right.value());
    } else if (opcode == Opcode::Divide) {
      numerator = first;
      denominator = second;
    }
    const Type type = resolveOperator(opcode, std::vector{left.type, right.type}, {}).result;
    numerator *= hugePower(type.scale);
    const Term found = operate(opcode, {left, right});
    SCOPED_TRACE(Term(left).shown() + " and " + Term(right).shown() + " gave " + found.shown());
    if (denominator == 0) {
      ASSERT_EQ(found.shown(), byZero);
    } else if (2 * hugeSize(numerator) >= (2 * hugePower(type.precision) - 1) * hugeSize(denominator)) {
      ASSERT_EQ(found.shown(), overflow);
    } else {
      ASSERT_EQ(found.error, ErrorCode::None);
      const Huge units = unitsOf(type, found.constant.value());
      const Huge twiceError = 2 * hugeSize(units * denominator - numerator);
      ASSERT_TRUE(twiceError < hugeSize(denominator) || (twiceError == hugeSize(denominator) && (units & 1) == 0));
      ++results;
    }
  }
  EXPECT_GT(results, 1500);
}

TEST_F(Property, ADecimalAndItsTextConvertAlike) {
  for (int round = 0; round < 1500; ++round) {
    const Term value = anyDecimal(38);
    const Type other = below(4) == 0 ? pick(std::vector{integer, bigInt, real}) : anyDecimal(38).constant.type;
    ASSERT_EQ(store(store(value, varying(40)), value.constant.type).shown(), value.shown());
    ASSERT_EQ(store(value, other).shown(), store(value.shown(), other).shown()) << value.shown() << toSql(other);
  }
}

TEST_F(Property, AFloatRoundsAsPrintfDoes) {
  for (int round = 0; round < 1500; ++round) {
    const Term value = store(anyDecimal(14), real);
    const int scale = static_cast<int>(below(8));
    char printed[64];
    std::snprintf(printed, sizeof printed, "%.*f", scale, value.constant.value().real());
    ASSERT_EQ(store(value, decimal(38, scale)).shown(), store(printed, decimal(38, scale)).shown()) << value.shown();
    ASSERT_EQ(store(value.shown(), real).constant, value.constant);
  }
}

TEST_F(Property, TimestampsSurviveTheirFormats) {
  for (int round = 0; round < 500; ++round) {
    const int64_t day = firstDay + 1 + below(lastDay - firstDay - 1);
    const Value value{day * microsPerDay + static_cast<int64_t>(chance() % microsPerDay), int64_t{below(1500)} - 750};
    const Type type =
        formatted(timestamp(6, true), pick(std::vector{"", "E4,BM4BDD,BY4BHH:MI:SSDS(6)BTBZ", "YYYYDDDHHMISSS(F)Z"}));
    const Term instant = Constant::from(type, value);
    ASSERT_EQ(store(store(instant, varying(80)), type).constant, instant.constant) << instant.shown();
    ASSERT_EQ(daysFromIntegerDate(integerDate(day)), day);
  }
}

TEST_F(Property, TextsAreEqualJustWhenTheyHashAlike) {
  const std::vector<std::string> pieces = {"a", "A", "z", "Z", " ", "é", "É", "ÿ", "@", "`", "{", "[", "aaaaaaa"};
  int equalPairs = 0;
  for (int round = 0; round < 2000; ++round) {
    const Term left = anyText(pieces, 6);
    const Term wide = store(below(2) == 0 ? left : Term(anyText(pieces, 6)), unicode(50));
    const Term right = call(below(2) == 0 ? "UPPER" : "LOWER", {wide});
    const bool equal = operate(Opcode::Equal, {left, right}).shown() == "1";
    equalPairs += equal;
    ASSERT_EQ(hashTextWord(left.constant.text, Repertoire::Latin) ==
                  hashTextWord(right.constant.text, Repertoire::Unicode),
              equal)
        << left.shown() << " and " << right.shown();
  }
  EXPECT_GT(equalPairs, 500);
}

bool likeByRecursion(std::string_view text, std::string_view pattern) {
  if (pattern.starts_with('%'))
    return likeByRecursion(text, pattern.substr(1)) || (!text.empty() && likeByRecursion(text.substr(1), pattern));
  if (text.empty() || pattern.empty())
    return text.empty() && pattern.empty();
  return (pattern[0] == '_' || pattern[0] == text[0]) && likeByRecursion(text.substr(1), pattern.substr(1));
}

TEST_F(Property, LikeAgreesWithItsDefinition) {
  for (int round = 0; round < 2000; ++round) {
    const std::string text = anyText({"a", "b"}, 7);
    const std::string pattern = anyText({"a", "b", "%", "_"}, 6);
    ASSERT_EQ(operate(Opcode::Like, {text, pattern}).shown(), likeByRecursion(text, pattern) ? "1" : "0")
        << text << " LIKE " << pattern;
  }
}

// Rows are laid out for values that fit their types.
TEST_F(Property, EveryFunctionsResultFitsItsType) {
  const std::vector<std::string> pieces = {"a", "€", "é", " ", "9", "0", ".", "-", "DAY", "C", "FM", "EEEE", "FF9"};
  const auto anyArgument = [&]() -> Term {
    switch (below(8)) {
    case 0:
      return anyDecimal(38);
    case 1:
      return store(anyDecimal(38), real);
    case 2:
      return store("9999-12-31 23:59:59.9", timestamp(1));
    case 3:
      return store(anyText(pieces, 3), Type::text(TypeKind::Char, 1 + below(6), Repertoire::Unicode));
    case 4:
      return static_cast<int>(below(20)) - 5;
    default:
      return anyText(pieces, 4);
    }
  };
  for (const std::string_view name : functionNames()) {
    for (int round = 0; round < 150; ++round) {
      std::vector<Term> arguments;
      for (unsigned count = 1 + below(3); count != 0; --count)
        arguments.push_back(anyArgument());
      const Term found = call(name, arguments);
      if (found.error != ErrorCode::None || found.constant.null)
        continue;
      const Type &type = found.constant.type;
      if (type.isCharacter())
        ASSERT_LE(countCharacters(found.constant.text, type.repertoire), type.length) << name;
      else
        ASSERT_EQ(store(found, type).shown(), found.shown()) << name;
    }
  }
}

} // namespace
} // namespace mloadc::calculator
