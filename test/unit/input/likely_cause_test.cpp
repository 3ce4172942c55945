#include "test/unit/input/read_all.h"

#include <gmock/gmock.h>

namespace mloadc::testing {
namespace {

using namespace std::string_literals;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// What the reader refuses the input with or, if it reads it, offers as the cause of failures.
std::string causeOf(std::string_view bytes, InputSpec spec, const DataRules &rules = {}) {
  const MemoryFile file(bytes);
  spec.file = file.path();
  const auto reader = RecordReader::open(spec, rules, {}, std::nullopt);
  Reading reading;
  try {
    readChunk(*reader, *reader->newChunk(), spec, usualLimits, reading);
  } catch (const JobError &error) {
    return error.what();
  }
  return reader->likelyCause();
}

InputSpec charsIn(RecordFormat format, uint32_t length) {
  return formatted(format, {field("part", TypeKind::Char, length)});
}

TEST(LikelyCause, NothingStandsOutInAGoodFile) {
  EXPECT_THAT(causeOf("1,a\n2,b\n", varText(2, 9)), IsEmpty());
  EXPECT_THAT(causeOf("1a\n2b\n", charsIn(RecordFormat::Text, 2)), IsEmpty());
  EXPECT_THAT(causeOf("1a\n2b\n", charsIn(RecordFormat::Unformat, 3)), IsEmpty());
  EXPECT_THAT(causeOf("\2\0ab\n"s, charsIn(RecordFormat::FastLoad, 2)), IsEmpty());
}

TEST(LikelyCause, Delimiter) {
  EXPECT_EQ(causeOf("1;a\n2;b\n", varText(2, 9)), "its delimiter seems to be ';', not ','");
  EXPECT_THAT(causeOf("1\ta\n", varText(2, 9)), HasSubstr("a tab"));
}

TEST(LikelyCause, HeaderAndTitle) {
  EXPECT_THAT(causeOf("key,text\n1,a\n", varText(2, 9)), HasSubstr("a header row; skip that with FROM 2"));
  EXPECT_THAT(causeOf("Sales\n\nf1,f2\n1,a\n2,b\n", varText(2, 9)),
              HasSubstr("title and a header row; skip that with FROM 4"));
  EXPECT_THAT(causeOf("Sales 2024,\n,\nF1,F2\n1,a\n", varText(2, 10)), HasSubstr("FROM 4"));
  EXPECT_THAT(causeOf("Sales\n1,a\n2,b\n", varText(2, 9)), HasSubstr("a title; skip that with FROM 2"));
}

TEST(LikelyCause, Quotes) { EXPECT_THAT(causeOf("\"1\",\"a\"\n", varText(2, 9)), HasSubstr("QUOTE OPTIONAL")); }

TEST(LikelyCause, CharacterSet) {
  EXPECT_THAT(causeOf("\xFF\xFEx\0\n\0"s, varText(1, 9)), HasSubstr("--charset UTF16"));
  EXPECT_THAT(causeOf("x\0,\0y\0\n\0"s, varText(2, 9)), HasSubstr("--charset UTF16"));
  EXPECT_THAT(causeOf("x,y\n", varText(2, 9), client("UTF16")), HasSubstr("looks like ASCII"));
  EXPECT_THAT(causeOf("\xF1\x6B\xC1\x15", varText(2, 9)), HasSubstr("EBCDIC"));
}

TEST(LikelyCause, CompressionWithoutItsExtension) {
  EXPECT_THAT(causeOf("\x1F\x8B\x08\0\0\0"s, varText(1, 9)), HasSubstr(".gz"));
}

TEST(LikelyCause, Format) {
  InputSpec unsaid = varText(2, 9);
  unsaid.format = RecordFormat::FastLoad;
  EXPECT_THAT(causeOf("1|a\n2|b\n", unsaid), HasSubstr("FORMAT VARTEXT with '|'"));
  EXPECT_THAT(causeOf("\2\0ab\n\2\0cd\n"s, charsIn(RecordFormat::Binary, 2)), HasSubstr("use FORMAT FASTLOAD"));
  EXPECT_THAT(causeOf("\2\0ab\2\0cd"s, charsIn(RecordFormat::FastLoad, 2)), HasSubstr("use FORMAT BINARY"));
  EXPECT_THAT(causeOf("1,a\n2,b\n", charsIn(RecordFormat::Text, 9)), HasSubstr("use FORMAT VARTEXT"));
}

TEST(LikelyCause, LengthOffByTheLineEnd) {
  // Six bytes would make three whole records, none of them right.
  EXPECT_THAT(causeOf("ab\ncd\n", charsIn(RecordFormat::Unformat, 2)), HasSubstr("lines have 3 bytes"));
  EXPECT_THAT(causeOf("ab\r\ncd\r\n", charsIn(RecordFormat::Unformat, 3)), HasSubstr("CR LF"));
  EXPECT_THAT(causeOf("1b\n2d\n", charsIn(RecordFormat::Text, 3)), HasSubstr("takes the line end off"));
}

} // namespace
} // namespace mloadc::testing
