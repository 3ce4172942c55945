#include "test/unit/values/calculator.h"

namespace mloadc::calculator {
namespace {

Term equals(const Term &left, const Term &right) { return operate(Opcode::Equal, {left, right}); }
Term below(const Term &left, const Term &right) { return operate(Opcode::Less, {left, right}); }
Term like(const std::vector<Term> &operands) { return operate(Opcode::Like, operands); }
Term joined(const Term &left, const Term &right) { return operate(Opcode::Concatenate, {left, right}); }

Term caseSpecific(Term text) {
  text.constant.type.caseSpecific = true;
  return text;
}

Term span(const char *text, IntervalField first, IntervalField last) {
  return typedLiteral(interval(first, last), text, {});
}

Term between(const Term &left, const Term &right, const Type &fields) {
  return compute({left, right}, {}, [&](auto &types) { return resolveDifference(types[0], types[1], fields, {}); });
}

TEST(Expression, TypesOfLiterals) {
  EXPECT_EQ(number("-128").type(), "BYTEINT");
  EXPECT_EQ(number("128").type(), "SMALLINT");
  EXPECT_EQ(number("2147483647").type(), "INTEGER");
  EXPECT_EQ(number("2147483648").type(), "DECIMAL(10,0)");
  EXPECT_EQ(number("4.20").type(), "DECIMAL(3,2)");
  EXPECT_EQ(number("1e0").type(), "FLOAT");
  for (const char *text : {"", "-", ".", "1,000", "1E", "0x1", "1 "})
    EXPECT_FALSE(numberLiteral(text)) << text;
  EXPECT_FALSE(numberLiteral(std::string(39, '1')));
  EXPECT_EQ(toSql(typedLiteral(timestamp(6), "2020-01-01 10:00:00.25", {}).type), "TIMESTAMP(2)");
  EXPECT_EQ(toSql(typedLiteral(clock(6), "10:00:00-05:00", {}).type), "TIME(0) WITH TIME ZONE");
  EXPECT_EQ(span("365", IntervalField::Day, IntervalField::Day).type(), "INTERVAL DAY(3)");
  EXPECT_THROW(typedLiteral(date, "20/01/01", {}), DatabaseError);
  EXPECT_EQ(textLiteral("é", {}).type.length, 2U);
  EXPECT_EQ(textLiteral("é", client("UTF8")).type.length, 1U);
}

TEST(Expression, TypesOfResults) {
  const Term price = store(1, decimal(9, 2));
  const Term rate = store(1, decimal(5, 4));
  EXPECT_EQ((Term(1) + 1).type(), "INTEGER");
  EXPECT_EQ((store(1, bigInt) * 1).type(), "BIGINT");
  EXPECT_EQ((price + rate).type(), "DECIMAL(12,4)");
  EXPECT_EQ((price * rate).type(), "DECIMAL(14,6)");
  EXPECT_EQ((price / rate).type(), "DECIMAL(38,4)");
  EXPECT_EQ((price / 2).type(), "DECIMAL(9,2)");
  EXPECT_EQ((price * 2).type(), "DECIMAL(38,2)");
  EXPECT_EQ(operate(Opcode::Multiply, {price, 2}, {.maxDecimal = 0}).type(), "DECIMAL(15,2)");
  EXPECT_EQ((price + "1").type(), "FLOAT");
  EXPECT_EQ(joined(store("a", fixed(2)), store("b", fixed(3))).type(), "CHAR(5)");
  EXPECT_EQ(toSql(commonType(std::vector{integer, decimal(5, 2)}, {})), "DECIMAL(12,2)");
  EXPECT_EQ(toSql(commonType(std::vector{varying(2), byteInt}, {})), "VARCHAR(4)");
  EXPECT_EQ(toSql(commonType(std::vector{timestamp(0), timestamp(3)}, {})), "TIMESTAMP(3)");
  EXPECT_THROW(commonType(std::vector{date, integer}, {}), DatabaseError);
}

TEST(Expression, Arithmetic) {
  const Term widest = number(std::string(38, '9'));
  const Term tiny = number("." + std::string(37, '0') + "1");
  expectAll({
      {Term(9) / 2, "4"},
      {Term(-9) / 2, "-4"},
      {Term(-9) % 4, "-1"},
      {Term(1) / 0, byZero},
      {number("1.5") % number("0.0"), byZero},
      {number("1E0") / 0, byZero},
      {Term(2147483647) + 1, overflow},
      {store("-9223372036854775808", bigInt) / -1, overflow},
      {operate(Opcode::Negate, {-128}), "128"},
      {number("2.0") / number("3.0"), "0.7"},
      {number("1.00") / number("3.0") * 3, "0.99"},
      {number("0.5") / 2, "0.2"},
      {number("7.5") % number("-2.25"), "0.75"},
      {widest + 1, overflow},
      {widest - widest, "0"}, // NOLINT(misc-redundant-expression)
      {widest / widest, "1"}, // NOLINT(misc-redundant-expression)
      {widest / tiny, overflow},
      {widest * tiny, "0." + std::string(38, '9')},
      {tiny * tiny, "0." + std::string(38, '0')},
      {Term("3") + "4", "7"},
      {Term("B") + 2, badCharacter},
      {Term(1) + null(), "?"},
      {operate(Opcode::Power, {-3, 2}), "9"},
      {operate(Opcode::Power, {-3, number(".5")}), badArgument},
      {number("1E308") * 10, overflow},
      {store(2, Type::floatingNumber()) / 3, "0.666666666666667"},
      {bytes("01") + 1, mismatch},
  });
}

TEST(Expression, DateArithmetic) {
  using enum IntervalField;
  const Term day = store("2024-01-31", date);
  const Term instant = store("2024-01-31 23:30:00", timestamp(0));
  const Term later = store("2024-02-02 01:00:05", timestamp(0));
  expectAll({
      {day + 30, "2024-03-01"},
      {Term(1) + day, "2024-02-01"},
      {day - number("1.9"), "2024-01-30"},
      {day - store("2023-01-31", date), "365"},
      {day / 100, "12401"},
      {day + 3000000, badDate},
      {day + span("2", Month, Month), "2024-03-31"},
      {day + span("1", Month, Month), badDate},
      {day - span("1-01", Year, Month), "2022-12-31"},
      {instant + span("0:45", Hour, Minute), "2024-02-01 00:15:00"},
      {instant + span("1.25", Second, Second), "2024-01-31 23:30:01.25"},
      {store("23:30:00", clock(0)) + span("1", Hour, Hour), "00:30:00"},
      {span("1", Day, Day) - span("90", Minute, Minute), "0 22:30"},
      {span("1:30", Hour, Minute) * 3, "4:30"},
      {span("9999", Day, Day) * 2, "!7453"},
      {later - instant, "!5407"},
      {instant + 1, "!5407"},
      {between(later, instant, interval(Day, Second, 4)), "1 01:30:05"},
      {between(instant, later, interval(Day, Day)), "-2"},
      {between(later, day, interval(Month, Month)), "1"},
      {between(later, instant, interval(Minute, Minute)), "!7453"},
  });
}

TEST(Expression, Comparison) {
  const Term day = store("2024-01-31", date);
  expectAll({
      {equals("nut", "NUT  "), "1"},
      {equals(caseSpecific("nut"), "NUT"), "0"},
      {equals(caseSpecific("nut"), "nut "), "1"},
      {equals("ÉTÉ", store("été", unicode(3))), "1"},
      {equals("ΟΔΟΣ", "οδος"), "1"},
      {below("a\t", "a"), "1"},
      {below("a", "_"), "1"},
      {equals("00750", 750), "1"},
      {equals("7x", 7), badCharacter},
      {equals(store("1", varying(17)), store(1, bigInt)), mismatch},
      {equals(number("1.50"), number("1.5")), "1"},
      {below(number(std::string(38, '9')), number(".1")), "0"},
      {equals(day, "2024-01-31"), "1"},
      {equals(day, 1240131), "1"},
      {equals(day, store("2024-01-31 10:00:00", timestamp(0))), "1"},
      {below(store("2024-01-31 10:00:00", timestamp(0)), "2024-01-31 10:00:00.5"), "1"},
      {equals(store("12:00:00+02:00", clock(0, true)), store("10:00:00", clock(0))), "1"},
      {equals(bytes("0100"), bytes("01")), "1"},
      {equals(bytes("41"), "A"), mismatch},
      {equals(1, null()), "?"},
  });
}

TEST(Expression, LikeAndConcatenation) {
  std::string manyRuns;
  for (int run = 0; run < 40; ++run)
    manyRuns += "%a";
  expectAll({
      {like({"Washer", "w%h_r"}), "1"},
      {like({caseSpecific("Washer"), "w%"}), "0"},
      {like({"washer ", "w%r"}), "0"},
      {like({store("ab", fixed(3)), "ab"}), "0"},
      {like({store("ab", fixed(3)), "ab_"}), "1"},
      {like({"", "%%"}), "1"},
      {like({"日本", "__"}), "1"},
      {like({"5%", "5!%", "!"}), "1"},
      {like({"55", "5!%", "!"}), "0"},
      {like({"55", "!5", "!"}), badArgument},
      {like({std::string(500, 'a'), manyRuns + "b"}), "0"},
      {joined("n", 4), "n   4"},
      {joined("n", null()), "?"},
      {joined(store("a", fixed(3)), "é€"), "a  é€"},
      {joined(bytes("01"), bytes("02")), "0102"},
  });
}

} // namespace
} // namespace mloadc::calculator
