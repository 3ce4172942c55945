// Escapes, mending and sets of files; and the scanner that takes escapes, trimming, long delimiters and UTF-16.
#include "runtime/input/format/input_shape.h"
#include "runtime/input/format/item_scanner.h"
#include "test/unit/input/read_all.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <random>

namespace mloadc::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

InputSpec connectorText(unsigned fields, uint32_t length, ConnectorRules rules = {}) {
  InputSpec spec = varText(fields, length);
  spec.connector = std::move(rules);
  return spec;
}

TEST(Connector, AnEscapeMakesOnlyADelimiterOrAQuoteData) {
  InputSpec spec = connectorText(2, 9, {.delimiterEscape = "^", .quoteEscape = "^"});
  spec.quote = QuoteMode::Optional;
  spec.openQuote = spec.closeQuote = "'";
  EXPECT_THAT(readBytes("a^,b,c^d\n'e^'f^^','g''^h'\nx,y^\n", spec).records,
              ElementsAre("1:[a,b][c^d]", "2:[e'f^][g'^h]", "3:[x][y^]"));
}

TEST(Connector, RefusesOrMendsARecordOfAnotherShape) {
  const std::string text = "a,b,c\nd\ne,éé\nf,g,\n";
  const Reading refused = readBytes(text, connectorText(2, 3), client("UTF8"));
  EXPECT_THAT(refused.records, ElementsAre("4:[f][g]"));
  EXPECT_THAT(refused.bad, ElementsAre(HasSubstr("1:it has more"), HasSubstr("2:it has 1"), HasSubstr("3:item 2")));
  constexpr Mending mend = Mending::WithoutLog;
  const InputSpec mending = connectorText(2, 3, {.excessItems = mend, .missingItems = mend, .longItems = mend});
  EXPECT_THAT(readBytes(text, mending, client("UTF8")).records,
              ElementsAre("1:[a][b]", "2:[d][]", "3:[e][é]", "4:[f][g]"));
}

TEST(Connector, MendsShortLinesToManyItems) {
  constexpr unsigned lines = 3000, fields = 500;
  std::string text;
  for (unsigned line = 0; line < lines; ++line)
    text += "x\n";
  const Reading reading = readBytes(text, connectorText(fields, 3, {.missingItems = Mending::WithoutLog}));
  ASSERT_EQ(reading.records.size(), lines);
  EXPECT_EQ(reading.records.back().size(), std::string("3000:x").size() + size_t{2} * fields);
}

TEST(FileSet, ResumesWithinAFileAndTakesThoseThatCameSince) {
  const std::filesystem::path folder = ::testing::TempDir() + "file_set_" + std::to_string(getpid());
  std::filesystem::create_directory(folder);
  std::ofstream(folder / "b.txt") << "head\n1\n2\n";
  std::ofstream(folder / "c.txt") << "\xEF\xBB\xBFhead\r\n3\r\n4";
  InputSpec spec = connectorText(1, 4, {.skipsInEveryFile = true});
  spec.file = folder / "?.txt";
  spec.firstRecord = 2;

  Reading start;
  const auto reader = RecordReader::open(spec, {}, {}, std::nullopt);
  const auto chunk = reader->newChunk();
  while (start.records.size() < 3)
    ASSERT_TRUE(readChunk(*reader, *chunk, spec, {.bytes = 100, .records = 1}, start));
  EXPECT_THAT(start.records, ElementsAre("2:[1]", "3:[2]", "5:[3]"));
  const InputPosition position = reader->checkpoint();

  std::ofstream(folder / "a.txt") << "head\n5\n";
  EXPECT_THAT(readAll(spec, {}, usualLimits, position).records, ElementsAre("6:[4]", "8:[5]"));
  std::ofstream(folder / "b.txt", std::ios::app) << "9\n";
  EXPECT_THAT(readAll(spec, {}, usualLimits, position).error, HasSubstr("b.txt has grown"));
  std::filesystem::remove_all(folder);
}

class OddText {
public:
  explicit OddText(unsigned seed) : random(seed) {
    spec = varText(1 + below(9), 2 + below(90));
    spec.connector = {.delimiterEscape = among({"", "\\"}),
                      .quoteEscape = among({"", "\\", "^"}),
                      .excessItems = below(2) == 0 ? Mending::No : Mending::WithoutLog};
    spec.delimiter = among({",", "||", "|~|", "<0123456789>"});
    spec.quote = static_cast<QuoteMode>(below(3));
    spec.closeQuote = among({"\"", "\"", "]"});
    spec.trim = static_cast<TrimMode>(below(4));
    rules = client(among({"ASCII", "UTF8", "UTF16", "UTF16", "EBCDIC037_0E"}));
    framing = Framing::fromScriptAlone(spec, rules);
    if (rules.charset.family == ClientCharset::Family::Utf16 && below(2) == 0)
      framing = Framing::choose(spec, rules, std::string_view("\xFE\xFF\0\n", 4), true).value();
    for (unsigned line = 0; line < 60; ++line)
      addLine();
  }

  InputSpec spec;
  DataRules rules;
  Framing framing;
  std::string text;

private:
  unsigned below(unsigned limit) { return random() % limit; }
  std::string among(std::initializer_list<const char *> choices) { return choices.begin()[below(choices.size())]; }

  std::string oddity() {
    return below(4) == 0 ? "\\" + spec.delimiter : among({" ", "é", "\\", "^", "|", "\"\"", "\\\"", "]]"});
  }

  void addLine() {
    std::string line;
    for (size_t item = 0, items = spec.fields.size() + (below(9) == 0 ? below(3) : 1); item + 1 < items; ++item) {
      const bool quoted = spec.quote == QuoteMode::Yes || below(3) == 0;
      line.append(item == 0 ? "" : spec.delimiter).append(below(9) == 0 ? " " : "").append(quoted ? "\"" : "");
      for (unsigned length = below(spec.fields[0].type.length / 2 + 1); length > 0; --length)
        line += below(25) != 0 ? "a" : oddity();
      line.append(quoted ? spec.closeQuote : "").append(below(9) == 0 ? " " : "");
    }
    line += below(2) == 0 ? "\r" : "";
    text += ClientText(rules.charset, framing.bigEndian).fromScript(line) + framing.lineEnd;
  }

  std::mt19937 random;
};

TEST(ItemScanner, AgreesWithThePlainSplitter) {
  size_t taken = 0;
  for (unsigned seed = 0; seed < 600; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const OddText sample(seed);
    const InputShape shape(sample.spec, sample.rules, sample.framing);
    const ItemScanner scanner = ItemScanner::forShape(shape).value();
    const size_t size = sample.text.size(), fields = sample.spec.fields.size();
    ByteBuffer text(5 * size);
    sample.text.copy(text.data(), size);
    std::vector<uint32_t> bounds(fields + 1), numbers(1);
    for (size_t at = 0; at < size;) {
      const Frame line = shape.framing.nextLine(std::string_view(sample.text).substr(at), true).value();
      BatchBuilder batch{text.data(), static_cast<uint32_t>(size), bounds.data(), numbers.data()};
      std::vector<std::string_view> undecoded;
      const size_t start = std::exchange(at, at + line.bytes.size());
      if (scanner.takeRegularLines(start, at, batch, undecoded) == start)
        continue;
      ++taken;
      SplitRecord split;
      ASSERT_TRUE(shape.items->split(line.record, split)) << split.problem;
      EXPECT_EQ(batch.surplusRecords != 0, split.surplus);
      for (size_t field = 0; field < fields; ++field) {
        std::string wanted(3 * split.items[field].size(), '\0');
        wanted.resize(shape.text.decode(split.items[field], wanted.data()) - wanted.data());
        ASSERT_EQ(std::string(text.data() + bounds[field], bounds[field + 1] - 1 - bounds[field]), wanted);
      }
    }
  }
  EXPECT_GT(taken, 8000U);
}

} // namespace
} // namespace mloadc::testing
