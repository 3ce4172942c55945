// HASHROW and HASHBUCKET, which show mloadc's own row hash.
#include "runtime/support/bytes.h"
#include "runtime/values/fields/binary_forms.h"
#include "runtime/values/functions/function.h"
#include "runtime/values/hash.h"

namespace mloadc {
namespace {

constexpr uint32_t rowHashBytes = 4;
constexpr int bucketBits = 20;

void resolveRowHash(Operation &operation, const DataRules &) {
  operation.result = Type::text(TypeKind::Byte, rowHashBytes);
  operation.strict = false;
}

RoutinePtr prepareRowHash(const Operation &operation, const DataRules &) {
  return makeRoutine([types = operation.arguments](const Value *arguments, Value &result, Scratch &scratch) {
    uint64_t state = hashSeed;
    for (size_t index = 0; index < types.size(); ++index)
      state = mixHash(state, hashWord(types[index], arguments[index]));
    char *bytes = scratch.allocate(rowHashBytes);
    storeAs(bytes, types.empty() ? UINT32_MAX : __builtin_bswap32(finishHash(state)));
    return give(Value::ofText({bytes, rowHashBytes}), result);
  });
}

void resolveBucket(Operation &operation, const DataRules &) {
  operation.arguments[0] = Type::text(TypeKind::Byte, rowHashBytes);
  operation.result = Type::of(TypeKind::Integer);
}

RoutinePtr prepareBucket(const Operation &, const DataRules &) {
  return makeRoutine([](const Value *arguments, Value &result, Scratch &) {
    const auto hash = static_cast<uint32_t>(readInteger(arguments->text(), true));
    return give(Value::ofInteger(hash >> (32 - bucketBits)), result);
  });
}

constexpr Function hashFunctionTable[] = {
    {"HASHROW", 0, UINT8_MAX, resolveRowHash, prepareRowHash},
    {"HASHBUCKET", 1, 1, resolveBucket, prepareBucket},
};

} // namespace

std::span<const Function> hashFunctions() { return hashFunctionTable; }

} // namespace mloadc
