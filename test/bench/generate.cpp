// Writes the benchmark's input files, the same bytes on every machine.
//   generate base ROWS            the table's first load, in key order
//   generate changes ROWS COUNT   COUNT changes to it, in scattered key order, no key twice
// Rows have the 16 columns and value ranges of TPC-H's LINEITEM; this is not TPC-H data.
// A change starts with an action: U updates (50%), N adds a key (30%), D deletes (20%).
// The other shapes of shapes.py:
//   generate faulty ROWS          as base, but one record in ten has a bad number
//   generate quoted ROWS          as base, as quoted CSV with CR LF, and a third of its values left out
//   generate host ROWS            as base, in fixed-width EBCDIC with binary integers and packed decimals
//   generate wide ROWS            200 columns: a key, then integers, decimals, dates and words by turns
//   generate skewed ROWS          a text key whose commonest values hold most of the rows
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <iconv.h>
#include <numeric>
#include <string>
#include <string_view>

namespace {

struct Random {
  std::uint64_t state;
  unsigned below(unsigned bound) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    std::uint64_t mixed = (state ^ (state >> 29)) * 0xbf58476d1ce4e5b9ULL;
    return static_cast<unsigned>((mixed >> 32) % bound);
  }
};

constexpr std::array words{"crate",  "pallet", "late",   "urgent", "hold", "dock",   "north", "fragile",
                           "signed", "ledger", "repack", "bulk",   "cold", "sample", "gate",  "customs"};

Random randomFor(std::uint64_t row, std::uint64_t salt) { return {row * 0x9e3779b97f4a7c15ULL + salt}; }

std::string twoDigits(unsigned number) { return (number < 10 ? "0" : "") + std::to_string(number); }
std::string money(unsigned cents) { return std::to_string(cents / 100) + "." + twoDigits(cents % 100); }

std::string date(unsigned daysAfter1992) {
  using namespace std::chrono;
  const year_month_day day{sys_days{1992y / 1 / 1} + days{daysAfter1992}};
  return std::to_string(int(day.year())) + "-" + twoDigits(unsigned(day.month())) + "-" +
         twoDigits(unsigned(day.day()));
}

using Item = std::array<std::string, 16>;

Item makeItem(std::uint64_t row, std::uint64_t salt) {
  constexpr std::array instructions{"DELIVER IN PERSON", "COLLECT COD", "NONE", "TAKE BACK RETURN"};
  constexpr std::array modes{"AIR", "REG AIR", "RAIL", "SHIP", "TRUCK", "MAIL", "FOB"};
  Random random = randomFor(row, salt);
  const unsigned part = 1 + random.below(200000), supplier = 1 + random.below(10000);
  const unsigned quantity = 1 + random.below(50), cents = quantity * (90000 + random.below(120000));
  const unsigned discount = random.below(11), tax = random.below(9);
  const char flag = "RAN"[random.below(3)], status = "OF"[random.below(2)];
  const unsigned ordered = random.below(2400), shipped = ordered + 1 + random.below(121);
  const unsigned promised = ordered + 30 + random.below(61), received = shipped + 1 + random.below(30);
  std::string comment = words[random.below(16)];
  for (unsigned more = 1 + random.below(5); more > 0; --more)
    (comment += ' ') += words[random.below(16)];
  const char *instruction = instructions[random.below(4)];
  return {std::to_string(row / 4 + 1),
          std::to_string(part),
          std::to_string(supplier),
          std::to_string(row % 4 + 1),
          money(quantity * 100),
          money(cents),
          money(discount),
          money(tax),
          std::string(1, flag),
          std::string(1, status),
          date(shipped),
          date(promised),
          date(received),
          instruction,
          modes[random.below(7)],
          comment.substr(0, 44)};
}

template <typename Fields> std::string delimited(const Fields &fields, char delimiter, std::string_view lineEnd) {
  std::string line;
  for (const std::string &field : fields)
    (line += field) += delimiter;
  line.pop_back();
  return line += lineEnd;
}

std::string baseRecord(std::uint64_t row) { return delimited(makeItem(row, 1), '|', "\n"); }

std::string faultyRecord(std::uint64_t row) {
  Item item = makeItem(row, 1);
  if (row % 10 == 9)
    item[5] = "n.a.x";
  return delimited(item, '|', "\n");
}

std::string quotedRecord(std::uint64_t row) {
  Item item = makeItem(row, 1);
  Random random = randomFor(row, 3);
  for (size_t column = 0; column < item.size(); ++column) {
    const bool key = column == 0 || column == 3;
    item[column] = !key && random.below(21) < 8 ? "" : '"' + item[column] + '"';
  }
  return delimited(item, ',', "\r\n");
}

std::string inEbcdic(std::string text, size_t width) {
  static iconv_t converter = iconv_open("IBM037", "ASCII");
  text.resize(width, ' ');
  char *from = text.data(), *to = text.data();
  size_t room = width;
  iconv(converter, &from, &width, &to, &room);
  return text;
}

std::string bigEndian(std::uint64_t number, unsigned bytes) {
  std::string result;
  while (bytes-- > 0)
    result += static_cast<char>(number >> 8 * bytes);
  return result;
}

std::string hostRecord(std::uint64_t row) {
  constexpr std::array<unsigned, 16> widths{8, 4, 4, 4, 8, 8, 8, 8, 1, 1, 10, 10, 10, 25, 10, 44};
  Item item = makeItem(row, 1);
  std::string record;
  for (size_t column = 0; column < item.size(); ++column) {
    if (column < 4) {
      record += bigEndian(std::stoull(item[column]), widths[column]);
    } else if (column < 8) {
      std::erase(item[column], '.');
      record += bigEndian(std::stoull(item[column] + "C", nullptr, 16), widths[column]);
    } else {
      record += inEbcdic(item[column], widths[column]);
    }
  }
  return record;
}

std::string wideRecord(std::uint64_t row) {
  Random random = randomFor(row, 4);
  std::array<std::string, 200> fields;
  for (size_t column = 0; column < fields.size(); column += 4) {
    fields[column] = std::to_string(column == 0 ? row : random.below(100000));
    fields[column + 1] = money(random.below(1000000));
    fields[column + 2] = date(random.below(2400));
    fields[column + 3] = words[random.below(16)];
  }
  return delimited(fields, '|', "\n");
}

// Zipf's law over 100,000 customers: the first has a sixteenth of the rows.
std::string skewedRecord(std::uint64_t row) {
  const double exponent = randomFor(row, 5).below(1000000) / 1e6;
  return "customer-" + std::to_string(static_cast<unsigned>(std::pow(100000, exponent))) + "|" + baseRecord(row);
}

void print(const std::string &bytes) { std::fwrite(bytes.data(), 1, bytes.size(), stdout); }

} // namespace

int main(int argc, char **argv) {
  const std::string_view what = argc > 1 ? argv[1] : "";
  const std::uint64_t rows = argc > 2 ? std::strtoull(argv[2], nullptr, 10) : 0;
  const std::uint64_t count = argc > 3 ? std::strtoull(argv[3], nullptr, 10) : 0;
  using Shape = std::pair<std::string_view, std::string (*)(std::uint64_t)>;
  for (const auto &[name, record] :
       {Shape{"base", baseRecord}, Shape{"faulty", faultyRecord}, Shape{"quoted", quotedRecord},
        Shape{"host", hostRecord}, Shape{"wide", wideRecord}, Shape{"skewed", skewedRecord}})
    if (what == name && rows > 0) {
      for (std::uint64_t row = 0; row < rows; ++row)
        print(record(row));
      return 0;
    }
  if (what == "changes" && count > 0 && count <= rows) {
    // Each batch changes other keys, and gives them other values.
    const std::uint64_t batch = argc > 4 ? std::strtoull(argv[4], nullptr, 10) : 0;
    std::uint64_t stride = rows * 618 / 1000 + 1;
    while (std::gcd(stride, rows) != 1)
      ++stride;
    for (std::uint64_t change = batch * count; change < (batch + 1) * count; ++change) {
      const char action = "UNUDUNUDUN"[change % 10];
      const Item item = makeItem(change * stride % rows + (action == 'N' ? rows : 0), 2 + batch);
      print(std::string{action, '|'} + delimited(item, '|', "\n"));
    }
    return 0;
  }
  std::fputs("usage: generate base|faulty|quoted|host|wide|skewed ROWS | generate changes ROWS COUNT [BATCH]\n",
             stderr);
  return 2;
}
