// The vectorised scanner must agree with the plain splitter on any text, however it is cut into chunks.
#include "runtime/input/format/input_shape.h"
#include "test/unit/input/read_all.h"

#include <gtest/gtest.h>

#include <random>

namespace mloadc::testing {
namespace {

class RandomText {
public:
  explicit RandomText(unsigned seed) : random(seed) {
    spec = varText(1 + below(20), 1 + below(45));
    spec.quote = static_cast<QuoteMode>(below(3));
    rules.strict = below(5) == 0;
    oddness = 5 + below(400);
    for (const size_t size = below(10) == 0 ? 60'000 : 4000; text.size() < size;)
      addLine();
  }

  unsigned below(unsigned limit) { return random() % limit; }

  InputSpec spec;
  DataRules rules;
  std::string text;

private:
  void addLine() {
    const size_t items = spec.fields.size() + (below(8) == 0 ? below(5) : 2);
    for (size_t item = 2; item < items; ++item) {
      const bool quoted = spec.quote == QuoteMode::Yes ? below(oddness) != 0 : below(2) == 0;
      text += item == 2 ? "" : ",";
      text += quoted ? "\"" : "";
      for (unsigned length = below(spec.fields[0].type.length + 1) + (below(oddness) == 0); length > 0; --length)
        text += below(oddness * 8) == 0 ? "\",\r\xEF \n"[below(6)] : static_cast<char>('a' + below(26));
      text += quoted ? "\"" : "";
    }
    text += below(2) == 0 ? "\n" : "\r\n";
  }

  std::mt19937 random;
  unsigned oddness = 0;
};

/// Checks every line that the scanner takes against the plain splitter, and gives their number.
size_t compareRegularLines(const RandomText &sample, VectorUnit unit) {
  const InputShape shape(sample.spec, sample.rules, Framing::fromScriptAlone(sample.spec, sample.rules));
  const size_t fields = sample.spec.fields.size();
  ByteBuffer text(3 * sample.text.size());
  sample.text.copy(text.data(), sample.text.size());
  std::vector<uint32_t> bounds(3 * sample.text.size());
  std::vector<uint32_t> numbers(sample.text.size());
  BatchBuilder batch{text.data(), static_cast<uint32_t>(sample.text.size()), bounds.data(), numbers.data()};
  LineScanner scanner(*shape.scan, unit);
  scanner.index({text.data(), sample.text.size()});
  while (const std::optional<size_t> irregularLine = scanner.takeRegularLines(batch)) {
    scanner.skipTo(*irregularLine + 1);
    ++batch.place;
  }

  std::vector<std::string_view> lines;
  for (std::string_view rest = sample.text; !rest.empty();) {
    const auto frame = shape.framing.nextLine(rest, true);
    lines.push_back(frame->record);
    rest.remove_prefix(frame->bytes.size());
  }
  EXPECT_EQ(batch.place, lines.size());
  uint32_t surplus = 0;
  SplitRecord split;
  for (uint32_t index = 0; index < batch.count; ++index) {
    std::vector<std::string_view> items;
    for (const uint32_t *bound = &bounds[index * (fields + 1)]; items.size() < fields; ++bound)
      items.emplace_back(text.data() + bound[0], bound[1] - 1 - bound[0]);
    EXPECT_TRUE(shape.items->split(lines[numbers[index]], split));
    EXPECT_EQ(items, split.items);
    surplus += split.surplus;
  }
  EXPECT_EQ(batch.surplusRecords, surplus);
  return batch.count;
}

TEST(LineScanner, AgreesWithThePlainSplitter) {
  for (const VectorUnit unit : {VectorUnit::Sse2, bestVectorUnit()}) {
    size_t taken = 0;
    for (unsigned seed = 0; seed < 120; ++seed) {
      SCOPED_TRACE("seed " + std::to_string(seed));
      taken += compareRegularLines(RandomText(seed), unit);
    }
    EXPECT_GT(taken, 5000U);
  }
}

TEST(RecordReader, GivesTheSameHoweverTheInputIsChunked) {
  for (unsigned seed = 0; seed < 80; ++seed) {
    RandomText sample(seed);
    sample.spec.firstRecord = 1 + sample.below(3);
    InputSpec plain = sample.spec;
    // Trimming what the text lacks changes nothing, but keeps the scanners out.
    plain.trim = TrimMode::Both;
    plain.trimmed = "##";
    const Reading expected = readBytes(sample.text, plain, sample.rules, {.bytes = 1 << 20, .records = 1 << 20});
    ASSERT_EQ(expected.bytes, sample.text.size());
    for (const ChunkLimits &limits : {usualLimits, ChunkLimits{.bytes = 1 + sample.below(3000)},
                                      ChunkLimits{.bytes = 1 << 20, .records = 1 + sample.below(50)}})
      ASSERT_TRUE(readBytes(sample.text, sample.spec, sample.rules, limits) == expected) << "seed " << seed;
  }
}

} // namespace
} // namespace mloadc::testing
