#include "runtime/input/record_assembler.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {

RecordAssembler::RecordAssembler(const InputShape &shape, RecordStream *stream, Inmod *routine)
    : shape(shape), stream(stream), routine(routine),
      continuation(shape.spec.continueIf ? shape.text.fromScript(shape.spec.continueIf->value) : "") {}

bool RecordAssembler::next(uint64_t number, Deadline deadline) {
  joined.clear();
  taken.clear();
  std::optional<Frame> frame = nextPhysical(number, deadline);
  if (!frame)
    return false;
  current.reset();
  if (frame->filler || shape.skips(frame->record))
    return true;
  while (join(frame->record)) {
    if (taken.size() > maxRecordBytes)
      throw BrokenRecord(
          fmt::format("CONTINUEIF takes it past the limit of {} MiB for a record", maxRecordBytes >> 20));
    frame = nextPhysical(number, std::nullopt);
    if (!frame)
      throw BrokenRecord("CONTINUEIF says that it goes on, but the input ends");
  }
  current = joined;
  if (!stream || !routine || number < shape.spec.firstRecord)
    return true;

  const std::optional<std::string_view> filtered = routine->filter(joined, number);
  ended = !filtered;
  current = filtered && !filtered->empty() ? std::optional(withoutLineEnd(*filtered)) : std::nullopt;
  return !ended;
}

std::optional<Frame> RecordAssembler::nextPhysical(uint64_t number, Deadline deadline) {
  std::optional<Frame> frame;
  if (ended)
    return frame;
  if (stream)
    frame = stream->next(deadline);
  else if (const std::optional<std::string_view> body = routine->read(number))
    frame = Frame{.bytes = *body, .record = withoutLineEnd(*body)};
  ended = !frame && (!stream || stream->atEnd());
  if (frame)
    taken += frame->bytes;
  return frame;
}

bool RecordAssembler::join(std::string_view physical) {
  const size_t at = shape.spec.continueIf ? std::min<size_t>(shape.spec.continueIf->position - 1, physical.size()) : 0;
  const std::string_view tested = physical.substr(at, continuation.size());
  joined.append(physical.substr(0, at)).append(physical.substr(at + tested.size()));
  return !continuation.empty() && tested == continuation;
}

std::string_view RecordAssembler::withoutLineEnd(std::string_view body) const {
  // Routines that read with `fgets` pass the line end on.
  if (!shape.items || shape.rules.strict)
    return body;
  for (const std::string *end : {&shape.framing.lineEnd, &shape.framing.carriageReturn})
    if (body.ends_with(*end))
      body.remove_suffix(end->size());
  return body;
}

} // namespace mloadc
