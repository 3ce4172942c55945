// Where an import's records come from, and how they are framed.
#pragma once

#include "runtime/plan/record_format.h"
#include "runtime/plan/written_number.h"
#include "runtime/values/type.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mloadc {

enum class QuoteMode : uint8_t { No, Optional, Yes };
enum class TrimMode : uint8_t { None, Leading, Trailing, Both };

/// A field or filler that takes input. A delimited record has an item for each, in order.
struct FieldSpec {
  std::string name;
  Type type;             ///< its length counts bytes
  uint32_t position = 0; ///< from 1, after the indicator bytes; 0 follows the field before
  bool filler = false;
};

struct ContinueIf {
  uint32_t position = 1;
  std::string value;
};

struct InmodSpec {
  std::string module;
  std::string parameters;
  bool fastLoadStyle = false; ///< BLKEXIT's conventions: FastLoad, or USING (FDLINMOD)
};

/// Whether a faulty record is mended and loaded. Under Yes its original also goes to the error file.
enum class Mending : uint8_t { No, Yes, WithoutLog };

/// Where Parallel Transporter reads otherwise than the older utilities. It refuses items beyond the layout, and its
/// file name may have wildcards.
struct ConnectorRules {
  std::string delimiterEscape;
  std::string quoteEscape;
  Mending excessItems = Mending::No;
  Mending missingItems = Mending::No;
  Mending longItems = Mending::No;
  bool fileList = false;         ///< the file holds the names of the files to read
  bool skipsInEveryFile = false; ///< `firstRecord` counts in each file, and not only in the first

  bool hasEscapes() const { return !delimiterEscape.empty() || !quoteEscape.empty(); }
  bool operator==(const ConnectorRules &) const = default;
};

struct InputSpec {
  std::string file; ///< as the script has it; empty if an INMOD is the source, `*` for standard input
  std::optional<InmodSpec> inmod;
  RecordFormat format = RecordFormat::FastLoad;
  bool formatGiven = false;
  uint64_t firstRecord = 1;
  uint64_t lastRecord = UINT64_MAX;
  uint32_t recordLength = 0; ///< from `--lrecl`, when the job runs; 0 if there is none

  std::vector<FieldSpec> fields;
  bool indicators = false;
  std::optional<ContinueIf> continueIf;

  std::string delimiter = "|";
  QuoteMode quote = QuoteMode::No;
  std::string openQuote = "\"";
  std::string closeQuote = "\"";
  TrimMode trim = TrimMode::None;
  std::string trimmed = " ";
  bool noStop = false;
  bool displayErrors = false;
  std::string errorFile; ///< EFILE; empty for standard error

  std::vector<WrittenNumber> lateNumbers; ///< FROM, FOR and THRU, if one of them holds a placeholder

  std::optional<ConnectorRules> connector = {};
};

} // namespace mloadc
