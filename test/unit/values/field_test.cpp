#include "runtime/values/charset.h"
#include "runtime/values/field_encoding.h"
#include "test/unit/values/calculator.h"

namespace mloadc::calculator {
namespace {

TEST(Field, OfAWorkstation) {
  expectAll({
      {decode("FE", byteInt), "-2"},
      {decode("01020000", integer), "513"},
      {decode("0102", integer), "!2673"},
      {decode("D4FE", decimal(3, 2)), "-3.00"},
      {decode("E803", decimal(3, 2)), overflow},
      {decode("020039CF", Type::floatingNumber()), "-124.87"},
      {decode("FEFF07", Type::floatingNumber()), "700"},
      {decode("", Type::floatingNumber()), "0"},
      {decode("000000000000F83F", real), "1.5"},
      {decode("000000000000F87F", real), overflow},
      {decode("A5EC1200", date), "2024-02-29"},
      {decode("A6EC1200", date), badDate},
      {decode("00000000", date), "?"},
      {decode("323032342D30322D3239", date, {.ansiDate = true}), "2024-02-29"},
      {decode("A5EC1200EDEC1200", period(date)), "('2024-02-29', '2024-03-01')"},
      {decode("EDEC1200A5EC1200", period(date)), "!9102"},
      {decode("40420F000A1E1200000000000A000500", period(clock(0, true))), "('08:30:01+00:00', '15:00:00+00:00')"},
      {decode("616263", varying(2)), "!2673"},
  });
}

TEST(Field, OfAMainframe) {
  const DataRules mainframe = client("EBCDIC037_0E");
  expectAll({
      {decode("FFFFFEFF", integer, mainframe), "-257"},
      {decode("09876D", decimal(4, 2), mainframe), "-98.76"},
      {decode("123F", decimal(3, 0), mainframe), "123"},
      {decode("19876C", decimal(4, 2), mainframe), overflow},
      {decode("404040", decimal(4, 2), mainframe), badCharacter},
      {decode("1A3C", decimal(3, 0), mainframe), badCharacter},
      {decode("0" + std::string(38, '9') + "D", decimal(38, 0), mainframe), "-" + std::string(38, '9')},
      {decode(std::string(39, '9') + "C", decimal(38, 0), mainframe), overflow},
      {decode("4110000000000000", real, mainframe), "1"},
      {decode("C276A00000000000", real, mainframe), "-118.625"},
      {decode("0012ECA5", date, mainframe), "2024-02-29"},
      {decode("D5A4A34FF7", fixed(5), mainframe), "Nut|7"},
  });
}

TEST(Field, InEachCharacterSet) {
  Type graphic = Type::text(TypeKind::Char, 2, Repertoire::Unicode);
  graphic.graphic = true;
  expectAll({
      {decode("C3A9", varying(4)), "Ã©"},
      {decode("C3A9", varying(4), client("utf-8")), "é"},
      {decode("C3", varying(4), client("UTF8")), "!6705"},
      {decode("C080", varying(4), client("UTF8")), "!6705"},
      {decode("EDA080", varying(4), client("UTF8")), "!6705"},
      {decode("F09F9880", varying(4), client("UTF8")), "!6706"},
      {decode("E900AC20", varying(4), client("UTF16")), "é€"},
      {decode("3DD8", varying(4), client("UTF16")), "!6705"},
      {decode("3DD800DE", varying(4), client("UTF16")), "!6706"},
      {decode("80", varying(1), client("windows-1252")), "€"},
      {decode("A4", varying(1), client("LATIN9_0A")), "€"},
      {decode("9F", varying(1), client("EBCDIC1140_0E")), "€"},
      {decode("4A", varying(1), client("EBCDIC273_0E")), "Ä"},
      {decode("7B", varying(1), client("EBCDIC277_0E")), "Æ"},
      {decode("4A", varying(1), client("EBCDIC500_0E")), "["},
      {decode("AD", varying(1), client("EBCDIC1047_0E")), "["},
      {decode("65E5672C", graphic, client("EBCDIC")), "日本"},
  });
  EXPECT_FALSE(findCharset("KLINGON"));
  EXPECT_FALSE(findCharset(""));
  EXPECT_FALSE(ClientCodec(*findCharset("EBCDIC")).encode("€", Repertoire::Unicode));
}

TEST(Field, Widths) {
  EXPECT_EQ(fieldWidth(decimal(10, 2), {}), 8U);
  EXPECT_EQ(fieldWidth(decimal(10, 2), client("EBCDIC")), 6U);
  EXPECT_EQ(fieldWidth(date, {.ansiDate = true}), 10U);
  EXPECT_EQ(fieldWidth(period(timestamp(6, true)), {}), 24U);
  EXPECT_EQ(fieldWidth(period(timestamp(6)), {}), std::nullopt);
  EXPECT_EQ(toSql(fieldTypeFor(timestamp(3, true), {})), "CHAR(29)");
  EXPECT_EQ(toSql(fieldTypeFor(interval(IntervalField::Day, IntervalField::Second, 4, 2), {})), "CHAR(17)");
  EXPECT_EQ(toSql(fieldTypeFor(varying(5), client("UTF8"))), "VARCHAR(15)");
}

TEST(Field, DecodesWhatWasEncoded) {
  const std::vector<Term> values = {
      store(-7, byteInt),
      store("-9223372036854775808", bigInt),
      store("-12345678901234567890123456789012.345678", decimal(38, 6)),
      store("12.8", Type::floatingNumber()),
      store("0", Type::floatingNumber()),
      store("-0.1", real),
      store("0001-01-01", date),
      store("é", fixed(3)),
      store("déjà ", unicode(9)),
      store(bytes("00FF"), Type::text(TypeKind::VarByte, 5)),
      store("1999-12-31 23:59:59.5-03:30", timestamp(1, true)),
      store("-3 04", interval(IntervalField::Day, IntervalField::Hour)),
      store("(2020-01-01 10:00:00.5, 2021-02-03 04:05:06)", period(timestamp(1))),
  };
  for (const char *charset : {"ASCII", "UTF8", "UTF16", "EBCDIC"}) {
    for (const Term &value : values) {
      const DataRules rules = client(charset);
      const Type &column = value.constant.type;
      const Type field = fieldTypeFor(column, rules);
      Term record = bytes("");
      std::string &content = record.constant.text;
      ASSERT_EQ(FieldEncoder(column, rules).append(value.constant.value(), content), ErrorCode::None);
      if (const std::optional<uint32_t> width = fieldWidth(field, rules))
        EXPECT_EQ(content.size(), *width);
      else
        content.erase(0, fieldPrefixWidth(field));
      EXPECT_EQ(store(convert(Opcode::DecodeField, record, field, rules), column).shown(), value.shown()) << charset;
    }
  }
}

} // namespace
} // namespace mloadc::calculator
