#include "test/unit/codegen/test_module.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace mloadc {
namespace {

using testing::ElementsAre;
using namespace std::string_literals;

/// Notes each rejection and work row as a line. It gives a kernel exactly the room that it asks for.
class RecordingThread : public KernelThread {
public:
  explicit RecordingThread(const BoundKernels &kernels) : KernelThread(kernels) { context.outputs = &output; }

  void reserve(uint32_t, uint64_t bytes) noexcept override {
    const size_t used = rows().size();
    buffer.resize(used + bytes);
    output = {buffer.data() + used, buffer.data() + buffer.size()};
  }
  void reject(uint32_t index, uint32_t action, ErrorCode code, uint16_t column) noexcept override {
    rejections.push_back(fmt::format("record {} action {}: {} in {}", index, action, static_cast<int>(code),
                                     static_cast<int16_t>(column)));
  }
  std::string_view rows() const { return {buffer.data(), static_cast<size_t>(output.cursor - buffer.data())}; }

  std::vector<std::string> rejections;

private:
  ByteBuffer buffer;
  WorkOutput output;
};

class Acquire : public InEachTier {
protected:
  ir::NodeId field(const Type &type, uint32_t position = 0) {
    acquire.fields.push_back({.name = "field", .type = type, .position = position});
    const Type bytes = type.isCharacter() ? type : Type::text(TypeKind::VarByte, 16);
    const ir::NodeId node = test.node(ir::NodeKind::FieldBytes, bytes, acquire.fields.size() - 1);
    return type.isCharacter() ? node : test.convert(node, type, Opcode::DecodeField);
  }

  ir::Action insert(const std::vector<ir::NodeId> &values) {
    ir::Action action{.index = actionCount++, .primaryIndex = {0}};
    for (const ir::NodeId value : values) {
      action.image.emplace_back(ir::Cell{.value = value, .column = static_cast<uint16_t>(action.image.size())});
      action.shape.image.push_back(test.module.nodes[value].type);
    }
    return action;
  }

  void run(const std::vector<std::string> &records) {
    ByteBuffer text;
    std::vector<uint32_t> bounds;
    std::vector<uint32_t> numbers;
    for (const std::string &record : records) {
      numbers.push_back(numbers.size());
      bounds.push_back(text.size());
      for (const char byte : record + '\n') {
        text.append(&byte, 1);
        if (acquire.delimited && byte == '|')
          bounds.push_back(text.size());
      }
      bounds.push_back(text.size());
    }
    const KernelId id = test.add(acquire);
    const BoundKernels bound = test.bind(GetParam());
    RecordingThread thread(bound);
    const RecordBatch batch{text.data(), bounds.data(), numbers.data(), static_cast<uint32_t>(records.size())};
    bound.get<AcquireKernel>(id)(&thread.context, &batch);
    for (std::string_view rest = thread.rows(); !rest.empty();)
      rest.remove_prefix(readWorkRow(rest.data()));
    rejections = thread.rejections;
    context = thread.context;
  }

  /// Also holds its bytes and its hash against RowLayout's.
  size_t readWorkRow(const char *row) {
    const auto header = loadAs<WorkHeader>(row);
    const ir::Action &action = actionNumbered(header.tag % (1U << WorkHeader::actionBits));
    const RowLayout layout(action.shape.image);
    const char *image = row + sizeof header;
    std::vector<Value> values;
    values.reserve(layout.types().size());
    for (size_t column = 0; column < layout.types().size(); ++column)
      values.push_back(layout.get(image, column));
    ByteBuffer rebuilt;
    layout.append(values, rebuilt);
    EXPECT_EQ(std::string_view(image, layout.sizeOf(image)), std::string_view(rebuilt.data(), rebuilt.size()));
    EXPECT_EQ(header.hash, layout.hash(image, action.primaryIndex));

    const size_t size = header.size & ~WorkHeader::failedFlag;
    rows.push_back(
        fmt::format("{}.{} {}", header.tag >> WorkHeader::actionBits, action.index, shownRow(layout, image)));
    if (!action.operands.empty())
      rows.back() += " with " + shownRow(RowLayout(action.shape.operands), image + layout.sizeOf(image));
    if (size != header.size) {
      const auto failure = loadAs<WorkFailure>(row + size - sizeof(WorkFailure));
      rows.back() += fmt::format(" failed {} in {}", failure.code, static_cast<int16_t>(failure.column));
    }
    return size;
  }

  const ir::Action &actionNumbered(uint32_t index) const {
    for (const ir::Apply &apply : acquire.applies)
      for (const ir::Action &action : apply.actions)
        if (action.index == index)
          return action;
    throw std::out_of_range("no such action");
  }

  TestModule test;
  ir::Acquire acquire{.delimited = true};
  uint16_t actionCount = 0;
  std::vector<std::string> rows;
  std::vector<std::string> rejections;
  KernelContext context;
};

TEST_P(Acquire, BuildsAndHashesRowsOfEveryStorage) {
  std::vector<ir::NodeId> values;
  for (const Type &type : {Type::text(TypeKind::Char, 20), Type::of(TypeKind::ByteInt), Type::of(TypeKind::SmallInt),
                           varChar(300), Type::decimal(38, 2), Type::of(TypeKind::Float), Type::of(TypeKind::Date),
                           Type::of(TypeKind::BigInt), varChar(2)})
    values.push_back(test.convert(field(varChar(300)), type));
  ir::Action action = insert(values);
  action.primaryIndex = {8, 0, 1, 2, 3, 4, 5, 6, 7};
  acquire.applies = {{.actions = {action}}};
  const std::string longText(270, 'x');
  run({"Key  |-1|-300|" + longText + "|-123456789012345678901.5|0.5|2024-02-29|7|a ", "||||||||"});
  EXPECT_THAT(rows, ElementsAre("0.0 Key|-1|-300|" + longText + "|-123456789012345678901.50|0.5|2024-02-29|7|a ",
                                "1.0 ?|?|?|?|?|?|?|?|?"));
}

TEST_P(Acquire, RejectsARecordOnlyForTheActionsThatMeetItsError) {
  const ir::NodeId key = test.convert(field(varChar(9)), integerType);
  const ir::NodeId amount = test.convert(field(varChar(9)), integerType);
  ir::Action needsAmount = insert({key, amount});
  needsAmount.image[1]->notNull = true;
  ir::Action keyOnly = insert({key});
  ir::Action withOperand = insert({key});
  withOperand.shape.operands = {integerType};
  withOperand.operands = {{.value = amount, .column = 5}};
  acquire.applies = {{.condition = test.binary(Opcode::Greater, key, test.integer(0)),
                      .actions = {needsAmount, keyOnly, withOperand}}};
  run({"1|10", "2|x", "3|", "0|x", "x|1"});
  EXPECT_THAT(rows, ElementsAre("0.0 1|10", "0.1 1", "0.2 1 with 10", "1.1 2", "2.1 3", "2.2 3 with ?"));
  EXPECT_THAT(rejections, ElementsAre("record 1 action 0: 2679 in 1", "record 1 action 2: 2679 in 5",
                                      "record 2 action 0: 2689 in 1", "record 4 action 0: 2679 in -1",
                                      "record 4 action 1: 2679 in -1", "record 4 action 2: 2679 in -1"));
  EXPECT_EQ(context.satisfied, 3);
  EXPECT_EQ(context.notApplied, 1);
}

TEST_P(Acquire, KeepsTheFirstFailureThatBelongsToApplication) {
  const ir::NodeId key = test.convert(field(varChar(9)), integerType);
  ir::Action action =
      insert({key, test.binary(Opcode::Divide, test.integer(6), key), test.convert(field(varChar(9)), integerType)});
  action.image[1]->stage = action.image[2]->stage = ir::Stage::Application;
  action.checks = {
      {.condition = test.binary(Opcode::Less, test.node(ir::NodeKind::Image, integerType, 0), test.integer(3))}};
  acquire.applies = {{.actions = {action}}};
  run({"0|x", "2|5", "3|x", "3|5", "|5"});
  EXPECT_THAT(rows, ElementsAre("0.0 0|?|? failed 2618 in 1", "1.0 2|3|5", "2.0 3|2|? failed 2620 in 2",
                                "3.0 3|2|5 failed 5317 in -1", "4.0 ?|?|5"));
}

TEST_P(Acquire, FindsBinaryFieldsAndRejectsShortRecords) {
  acquire = {.indicators = true};
  const Type small = Type::of(TypeKind::SmallInt);
  acquire.applies = {
      {.actions = {insert({field(small), field(varChar(3)), field(small), field(Type::text(TypeKind::Char, 1), 1)})}}};
  run({"\0A\0\2\0ab\7\0"s, "\x60\x42\0\0\0\0\0surplus"s, "\0A\0\2\0ab\7"s, "\0A\0\4\0abcd\7\0"s, "\0A\0\2"s, ""});
  EXPECT_THAT(rows, ElementsAre("0.0 65|ab|7|A", "1.0 66|?|?|B"));
  EXPECT_THAT(rejections, ElementsAre("record 2 action 0: 2673 in -1", "record 3 action 0: 2673 in -1",
                                      "record 4 action 0: 2673 in -1", "record 5 action 0: 2673 in -1"));
}

INSTANTIATE_TEST_SUITE_P(Tiers, Acquire, allTiers);

} // namespace
} // namespace mloadc
