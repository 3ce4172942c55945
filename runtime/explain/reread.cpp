#include "runtime/explain/rejections.h"
#include "runtime/input/record_assembler.h"
#include "runtime/support/errors.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace mloadc {
namespace {

/// The rows that wait for a record: by its number or, from FastLoad, by its content.
struct WantedRecords {
  std::multimap<uint64_t, Rejection *> byNumber;
  std::multimap<std::string_view, Rejection *> byContent;
};

bool isUnchanged(const RejectedInput &input, const InputSpec &spec) {
  if (!InputFile::isRegular(input.path))
    return false;
  try {
    RecordReader::checkUnchanged(spec, {}, input.read);
    return true;
  } catch (const JobError &) {
    return false;
  }
}

/// With its line end, though the input's last line had none.
std::string wholeRecord(const InputShape &shape, const RecordAssembler &records) {
  const std::string_view bytes = records.bytesRead();
  const std::string &lineEnd = shape.framing.lineEnd;
  if (bytes.ends_with(lineEnd))
    return std::string(bytes);
  return shape.spec.continueIf ? std::string(bytes) + lineEnd : shape.framing.frame(*records.record());
}

void reread(RejectedInput &input, size_t index, WantedRecords &wanted) {
  InputSpec spec = input.spec;
  spec.file = input.path;
  input.unchanged = isUnchanged(input, spec);
  if (!input.unchanged)
    return;
  RecordStream stream(spec, input.rules, input.path);
  stream.start(std::nullopt);
  const InputShape shape(spec, input.rules, stream.framing());
  if (const std::string_view mark = stream.takeOpeningMark(); shape.text.unit() == 2)
    input.mark = mark;

  RecordAssembler records(shape, &stream, nullptr);
  for (uint64_t number = 1; number <= input.read.records && !(wanted.byNumber.empty() && wanted.byContent.empty()) &&
                            records.next(number, std::nullopt);
       ++number) {
    if (!records.record() || number < spec.firstRecord)
      continue;
    // What a routine made of the record is not known.
    const auto hostData = [&] { return spec.inmod ? std::nullopt : shape.hostDataOf(*records.record()); };
    if (const std::optional<std::string> content = wanted.byContent.empty() ? std::nullopt : hostData())
      if (const auto match = wanted.byContent.find(*content); match != wanted.byContent.end()) {
        wanted.byNumber.emplace(number, match->second);
        wanted.byContent.erase(match);
      }
    while (const auto entry = wanted.byNumber.extract(number)) {
      Rejection &rejection = *entry.mapped();
      rejection.input = index;
      rejection.record = number;
      rejection.bytes = wholeRecord(shape, records);
      if (std::optional<std::string> whole = hostData())
        rejection.hostData = std::move(whole);
    }
  }
}

} // namespace

void rereadInputs(Rejections &rejections) {
  for (size_t index = 0; index < rejections.inputs.size(); ++index) {
    WantedRecords wanted;
    for (Rejection &rejection : rejections.rows) {
      if (rejection.record == 0 && rejection.hostData)
        wanted.byContent.emplace(*rejection.hostData, &rejection);
      else if (rejection.record != 0 && rejection.input == index)
        wanted.byNumber.emplace(rejection.record, &rejection);
    }
    reread(rejections.inputs[index], index, wanted);
  }
  std::ranges::stable_sort(rejections.rows, {}, [&](const Rejection &rejection) {
    return std::tuple(rejections.inputs[rejection.input].import, rejection.input, rejection.record);
  });
}

} // namespace mloadc
