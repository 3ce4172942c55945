#include "runtime/query/operators.h"

#include "runtime/support/errors.h"
#include "runtime/support/interrupt.h"

#include <algorithm>

namespace mloadc {
namespace {

bool isTrue(const Value &value) { return !value.null && value.low != 0; }

template <typename Operator> class RunnerOf;

template <> class RunnerOf<relation::Single> : public Runner {
public:
  RunnerOf(Execution &, const relation::Single &) {}
  bool run(Yield yield) override { return yield(); }
};

template <> class RunnerOf<relation::Scan> : public Runner {
public:
  RunnerOf(Execution &execution, const relation::Scan &scan)
      : execution(execution), scan(scan), lookup(execution, scan.lookup) {}

  bool run(Yield yield) override {
    ScanRequest request{.columns = scan.columns};
    // A value that does not convert is left to the filter, which decides what that means.
    if (const Value *values = scan.lookupColumns.empty() ? nullptr : lookup.attempt())
      request.lookup = Lookup{scan.lookupColumns, {values, values + scan.lookupColumns.size()}};
    const auto cursor = execution.reader(scan.table).scan(request);
    while (const ColumnBatch *batch = cursor->next()) {
      throwIfInterrupted();
      for (uint32_t row = 0; row < batch->rows; ++row) {
        for (size_t at = 0; at < scan.slots.size(); ++at)
          execution.slots[scan.slots[at]] = batch->columns[at].at(row);
        if (!yield())
          return false;
      }
    }
    return true;
  }

private:
  Execution &execution;
  const relation::Scan &scan;
  Calculator lookup;
};

template <> class RunnerOf<relation::Compute> : public Runner {
public:
  RunnerOf(Execution &execution, const relation::Compute &compute)
      : slots(execution.slots), results(compute.values.results), input(execution.runner(compute.input)),
        values(execution, compute.values) {}

  bool run(Yield yield) override {
    return input.run([&] {
      const Value *computed = values.compute();
      for (const relation::Slot slot : results)
        slots[slot] = *computed++;
      return yield();
    });
  }

private:
  std::vector<Value> &slots;
  const std::vector<relation::Slot> &results;
  Runner &input;
  Calculator values;
};

template <> class RunnerOf<relation::Filter> : public Runner {
public:
  RunnerOf(Execution &execution, const relation::Filter &filter)
      : input(execution.runner(filter.input)), condition(execution, filter.condition) {}

  bool run(Yield yield) override {
    return input.run([&] { return !isTrue(*condition.compute()) || yield(); });
  }

private:
  Runner &input;
  Calculator condition;
};

template <> class RunnerOf<relation::Probe> : public Runner {
public:
  RunnerOf(Execution &execution, const relation::Probe &probe) : execution(execution), probe(probe) {}

  bool run(Yield yield) override {
    if (isUnmatchable(probe.wanted))
      return true;
    fill();
    execution.encode(probe.wanted, key);
    rows->seek(key);
    return yieldAll(*rows, yield);
  }

  /// Whether some row differs from the wanted one only where one of them is NULL. Its keys must be carried.
  bool mayMatch() {
    fill();
    const auto differs = [&] {
      for (size_t at = 0; at < probe.keys.size(); ++at) {
        const std::span mine(&probe.keys[at], 1), wanted(&probe.wanted[at], 1);
        execution.encode(mine, key);
        execution.encode(wanted, otherKey);
        if (key != otherKey && !isUnmatchable(mine) && !isUnmatchable(wanted))
          return true;
      }
      return false;
    };
    if (!isUnmatchable(probe.wanted)) {
      rows->seek(unmatchableKey);
      return !yieldAll(*rows, differs);
    }
    Spool::Reader all = spool->inAnyOrder();
    return !yieldAll(all, differs);
  }

private:
  static constexpr std::string_view unmatchableKey = "";

  bool isUnmatchable(std::span<const relation::Key> keys) const {
    return !probe.nullsMatch &&
           std::ranges::any_of(keys, [&](const relation::Key &part) { return execution.slots[part.slot].null; });
  }

  void fill() {
    if (rows)
      return;
    spool = execution.makeSpool(probe.carried);
    execution.runner(probe.input).run([&] {
      execution.encode(probe.keys, key);
      spool->add(isUnmatchable(probe.keys) ? unmatchableKey : key, execution.gather(probe.carried));
      return true;
    });
    rows = spool->byKey();
  }

  bool yieldAll(Spool::Reader &reader, Yield yield) {
    throwIfInterrupted();
    while (reader.next()) {
      execution.restore(reader, probe.carried);
      if (!yield())
        return false;
    }
    return true;
  }

  Execution &execution;
  const relation::Probe &probe;
  std::optional<Spool> spool;
  std::optional<Spool::Reader> rows;
  std::string key, otherKey;
};

template <> class RunnerOf<relation::Join> : public Runner {
public:
  RunnerOf(Execution &execution, const relation::Join &join)
      : slots(execution.slots), join(join), left(execution.runner(join.left)), right(execution.runner(join.right)) {}

  bool run(Yield yield) override {
    if (join.kind == relation::Join::Kind::Inner)
      return left.run([&] { return right.run(yield); });
    const bool wantsMatches = join.kind == relation::Join::Kind::Outer;
    return left.run([&] {
      bool matched = false;
      const bool more = right.run([&] {
        matched = true;
        return wantsMatches && yield();
      });
      if (matched)
        return more || !wantsMatches;
      for (const relation::Slot slot : join.padded)
        slots[slot] = Value::ofNull();
      return yield();
    });
  }

private:
  std::vector<Value> &slots;
  const relation::Join &join;
  Runner &left;
  Runner &right;
};

template <> class RunnerOf<relation::Union> : public Runner {
public:
  RunnerOf(Execution &execution, const relation::Union &both) : execution(execution), inputs(both.inputs) {}

  bool run(Yield yield) override {
    return std::ranges::all_of(inputs, [&](relation::Id input) { return execution.runner(input).run(yield); });
  }

private:
  Execution &execution;
  const std::vector<relation::Id> &inputs;
};

template <> class RunnerOf<relation::Top> : public Runner {
public:
  RunnerOf(Execution &execution, const relation::Top &top) : execution(execution), top(top) {}

  bool run(Yield yield) override {
    Spool spool = execution.makeSpool(top.carried);
    std::string key;
    uint64_t spooled = 0;
    execution.runner(top.input).run([&] {
      execution.encode(top.keys, key);
      spool.add(key, execution.gather(top.carried));
      return ++spooled < top.count || !top.keys.empty();
    });
    Spool::Reader rows = spool.inKeyOrder();
    for (uint64_t count = 0; count < top.count && rows.next(); ++count) {
      execution.restore(rows, top.carried);
      if (!yield())
        return false;
    }
    return true;
  }

private:
  Execution &execution;
  const relation::Top &top;
};

template <> class RunnerOf<relation::Subquery> : public Runner {
public:
  RunnerOf(Execution &execution, const relation::Subquery &subquery)
      : execution(execution), subquery(subquery), input(execution.runner(subquery.input)) {}

  bool run(Yield yield) override {
    if (!known)
      evaluate();
    known = subquery.constant;
    execution.slots[subquery.result] = result.value;
    return yield();
  }

private:
  void evaluate() {
    switch (subquery.kind) {
    case relation::Subquery::Kind::Value:
      return keepOnlyValue();
    case relation::Subquery::Kind::Exists:
      result.value = Value::ofInteger(hasRow());
      return;
    case relation::Subquery::Kind::Any:
      result.value = anyValue();
      return;
    case relation::Subquery::Kind::In:
      result.value = Value::ofInteger(hasRow());
      result.value.null = !isTrue(result.value) && dynamic_cast<RunnerOf<relation::Probe> &>(input).mayMatch();
    }
  }

  bool hasRow() {
    return !input.run([] { return false; });
  }

  void keepOnlyValue() {
    result.value = Value::ofNull();
    bool seen = false;
    input.run([&] {
      if (seen)
        throw DatabaseError(ErrorCode::ManySubqueryRows, std::string(describe(ErrorCode::ManySubqueryRows)));
      result.keep(execution.plan.slots[subquery.value], execution.slots[subquery.value]);
      return seen = true;
    });
  }

  Value anyValue() {
    Value any = Value::ofInteger(0);
    input.run([&] {
      if (const Value &value = execution.slots[subquery.value]; value.null || isTrue(value))
        any = value;
      return !isTrue(any);
    });
    return any;
  }

  Execution &execution;
  const relation::Subquery &subquery;
  Runner &input;
  KeptValue result;
  bool known = false;
};

} // namespace

std::unique_ptr<Runner> makeRunner(Execution &execution, const relation::Operator &any) {
  return std::visit(
      [&]<typename Operator>(const Operator &chosen) -> std::unique_ptr<Runner> {
        if constexpr (std::is_same_v<Operator, relation::Group>)
          return makeGroupRunner(execution, chosen);
        else
          return std::make_unique<RunnerOf<Operator>>(execution, chosen);
      },
      any);
}

} // namespace mloadc
