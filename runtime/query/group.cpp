// GROUP BY and DISTINCT. SQLite sorts the rows by their keys, and the aggregates are computed here.
#include "runtime/query/key.h"
#include "runtime/query/operators.h"
#include "runtime/support/errors.h"
#include "runtime/support/interrupt.h"
#include "runtime/values/compare.h"
#include "runtime/values/exact.h"

#include <cmath>

namespace mloadc {
namespace {

class Accumulator {
public:
  Accumulator(const relation::Aggregate &aggregate, const Type &type) : aggregate(aggregate), type(type) {}

  void reset() {
    count = 0;
    units = 0;
    real = 0;
    extreme.value = Value::ofNull();
  }

  void add(const Value &value) {
    ++count;
    if (aggregate.kind == Kind::Sum) {
      if (type.kind == TypeKind::Float)
        real += value.real();
      else if (__builtin_add_overflow(units, unitsOf(type, value), &units))
        overflow();
    } else if (aggregate.kind != Kind::Count) {
      const int better = aggregate.kind == Kind::Maximum ? 1 : -1;
      if (count == 1 || compareValues(type, value, extreme.value) * better > 0)
        extreme.keep(type, value);
    }
  }

  Value result() const {
    if (aggregate.kind == Kind::Count)
      return Value::ofInteger(count);
    if (aggregate.kind != Kind::Sum || count == 0)
      return extreme.value;
    if (!std::isfinite(real) || magnitudeOf(units) >= static_cast<UInt128>(powersOfTen[maxDigits]))
      overflow();
    return type.kind == TypeKind::Float ? Value::ofFloat(real) : Value::ofWide(units);
  }

  const relation::Aggregate &aggregate;
  const Type &type; ///< of the argument

private:
  using Kind = relation::Aggregate::Kind;

  [[noreturn]] static void overflow() { throw DatabaseError(ErrorCode::SqlOverflow, "numeric overflow in a sum"); }

  int64_t count = 0;
  Int128 units = 0;
  double real = 0;
  KeptValue extreme;
};

class GroupRunner : public Runner {
public:
  GroupRunner(Execution &execution, const relation::Group &group)
      : execution(execution), group(group), keyValues(group.keys.size()) {
    for (const relation::Key &key : group.keys)
      carried.push_back(key.slot);
    for (const relation::Aggregate &aggregate : group.aggregates) {
      if (aggregate.argument)
        carried.push_back(aggregate.argument->slot);
      accumulators.emplace_back(aggregate,
                                execution.plan.slots[aggregate.argument ? aggregate.argument->slot : aggregate.result]);
    }
  }

  bool run(Yield yield) override {
    Runner &input = execution.runner(group.input);
    if (group.keys.empty()) {
      beginGroup();
      input.run([&] { return accumulate(); });
      return endGroup(yield);
    }
    Spool spool = execution.makeSpool(carried);
    std::string key;
    input.run([&] {
      execution.encode(group.keys, key);
      spool.add(key, execution.gather(carried));
      return true;
    });
    Spool::Reader rows = spool.inKeyOrder();
    for (bool more = rows.next(); more;) {
      throwIfInterrupted();
      key = rows.key();
      execution.restore(rows, carried);
      beginGroup();
      for (accumulate(); (more = rows.next()) && rows.key() == key; accumulate())
        execution.restore(rows, carried);
      if (!endGroup(yield))
        return false;
    }
    return true;
  }

private:
  void beginGroup() {
    ++groupNumber;
    for (Accumulator &accumulator : accumulators)
      accumulator.reset();
    for (size_t at = 0; at < keyValues.size(); ++at)
      keyValues[at].keep(execution.plan.slots[carried[at]], execution.slots[carried[at]]);
  }

  bool accumulate() {
    for (size_t at = 0; at < accumulators.size(); ++at) {
      const relation::Aggregate &aggregate = accumulators[at].aggregate;
      const Value value = aggregate.argument ? execution.slots[aggregate.argument->slot] : Value{};
      if (!value.null && (!aggregate.distinct || isFirstOfItsKind(at, value)))
        accumulators[at].add(value);
    }
    return true;
  }

  bool isFirstOfItsKind(size_t at, const Value &value) {
    if (!seen)
      seen.emplace(execution.spoolBytes());
    std::string key;
    appendKey(Type::of(TypeKind::BigInt), {}, Value::ofInteger(groupNumber * std::ssize(accumulators) + at), key);
    appendKey(accumulators[at].type, *accumulators[at].aggregate.argument, value, key);
    return seen->add(key);
  }

  bool endGroup(Yield yield) {
    for (size_t at = 0; at < keyValues.size(); ++at)
      execution.slots[carried[at]] = keyValues[at].value;
    for (const Accumulator &accumulator : accumulators)
      execution.slots[accumulator.aggregate.result] = accumulator.result();
    return yield();
  }

  Execution &execution;
  const relation::Group &group;
  std::vector<relation::Slot> carried; ///< the keys, then the arguments
  std::vector<KeptValue> keyValues;
  std::vector<Accumulator> accumulators;
  std::optional<KeySet> seen;
  int64_t groupNumber = 0;
};

} // namespace

std::unique_ptr<Runner> makeGroupRunner(Execution &execution, const relation::Group &group) {
  return std::make_unique<GroupRunner>(execution, group);
}

} // namespace mloadc
