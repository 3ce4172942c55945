#include "test/fuzz/fuzz_records.h"

#include "runtime/input/format/item_splitter.h"
#include "test/unit/input/read_all.h"

#include <cstdio>
#include <cstdlib>
#include <utility>

namespace mloadc {
namespace {

using namespace testing;

/// Each choice takes a digit off one number.
class Choices {
public:
  explicit Choices(uint32_t number) : number(number) {}
  unsigned below(unsigned limit) { return std::exchange(number, number / limit) % limit; }
  template <typename T> T among(std::initializer_list<T> options) { return options.begin()[below(options.size())]; }

private:
  uint32_t number;
};

RecordFormat chooseFormat(bool delimited, Choices &choose) {
  std::vector<RecordFormat> formats;
  for (const RecordFormatTraits &traits : recordFormats)
    if (traits.delimited == delimited)
      formats.push_back(traits.format);
  return formats[choose.below(formats.size())];
}

InputSpec chooseSpec(RecordFormat format, Choices &choose) {
  InputSpec spec = varText(choose.among({3, 1, 2, 9}), choose.among({9, 2}));
  spec.format = format;
  if (isDelimited(format)) {
    spec.delimiter = choose.among({",", "<>", "\r"});
    spec.quote = choose.among({QuoteMode::No, QuoteMode::Optional, QuoteMode::Yes});
    spec.closeQuote = choose.among({"\"", "\"", "\"", ">"});
    spec.trim = choose.among({TrimMode::None, TrimMode::None, TrimMode::Both});
    if (choose.below(3) == 2)
      spec.connector = {.delimiterEscape = choose.among({"", "\\"}),
                        .quoteEscape = choose.among({"", "\\"}),
                        .missingItems = choose.among({Mending::No, Mending::WithoutLog}),
                        .longItems = choose.among({Mending::No, Mending::WithoutLog})};
  } else {
    spec.formatGiven = format != RecordFormat::FastLoad || choose.below(2) == 0;
    spec.indicators = choose.below(2) != 0;
    spec.fields.back().position = choose.below(3);
    if (choose.below(2) == 0)
      for (FieldSpec &fixed : spec.fields)
        fixed.type.kind = TypeKind::Char;
  }
  if (choose.below(4) == 3)
    spec.continueIf = ContinueIf{.position = 2, .value = "c"};
  spec.firstRecord = choose.among({1, 3});
  spec.lastRecord = choose.among<uint64_t>({UINT64_MAX, UINT64_MAX, 5});
  spec.recordLength = choose.among({0, 0, 0, 30});
  return spec;
}

void require(bool holds, const char *otherwise) {
  if (holds)
    return;
  std::fprintf(stderr, "%s\n", otherwise);
  std::abort();
}

/// Cuts the data into items, whatever quotes and line breaks they hold, writes them in quotes, and reads them back.
void requireRoundTrip(std::string_view data, const ChunkLimits &limits) {
  constexpr uint32_t longestItem = 8;
  InputSpec spec = varText(2, longestItem);
  spec.quote = QuoteMode::Yes;
  const ItemSplitter splitter(spec, ClientText({}, false));
  // The first line settles the line end.
  std::string written = "\"\",\"\"\n";
  std::vector<std::string> expected{"1:[][]"};
  while (!data.empty()) {
    std::vector<std::string_view> items;
    std::string shown = std::to_string(expected.size() + 1) + ":";
    while (items.size() < spec.fields.size()) {
      items.push_back(data.substr(0, data.empty() ? 0 : 1 + static_cast<uint8_t>(data.front()) % longestItem));
      data.remove_prefix(items.back().size());
      shown.append("[").append(items.back()).append("]");
    }
    written += splitter.join(items) + "\n";
    expected.push_back(shown);
  }
  const Reading reading = readBytes(written, spec, {}, limits);
  // Some bytes make the text look like a file of another kind, which is refused.
  require(reading.records == expected || reading.error.find("it looks like") != std::string::npos,
          "quoted items do not come back as they were written");
}

void askForLikelyCause(const InputSpec &spec, const DataRules &rules) {
  const auto reader = RecordReader::open(spec, rules, {}, std::nullopt);
  reader->claim(*reader->newChunk(), usualLimits);
  reader->likelyCause();
}

} // namespace

void fuzzRecords(bool delimited, std::string_view data) {
  if (data.size() < sizeof(uint32_t))
    return;
  Choices choose(loadAs<uint32_t>(data.data()));
  data.remove_prefix(sizeof(uint32_t));
  InputSpec spec = chooseSpec(chooseFormat(delimited, choose), choose);
  DataRules rules = client(choose.among({"ASCII", "UTF8", "UTF16", "EBCDIC037_0E", "windows-1252"}));
  rules.strict = choose.below(4) == 3;

  // Only a file of some length is claimed by ranges.
  std::string bytes(data);
  for (const size_t length = choose.among({0, 0, 0, 1500}); !data.empty() && bytes.size() < length;)
    bytes += data;
  const MemoryFile file(bytes);
  spec.file = file.path();

  const Reading whole = readAll(spec, rules);
  const ChunkLimits small{.bytes = 1 + 16 * choose.below(16), .records = choose.among<uint64_t>({UINT64_MAX, 3})};
  require(readAll(spec, rules, small) == whole, "the records depend on the size of the chunks");
  if (delimited && spec.quote == QuoteMode::Yes)
    requireRoundTrip(bytes, small);
  if (whole.error.empty())
    askForLikelyCause(spec, rules);
}

} // namespace mloadc
