// Emits the nodes of the typed IR.
//
// A node is remembered for as long as the code that computed it dominates what follows: to the end of its
// branch, action or APPLY. A node that several branches need would so be emitted once in each, and chains of
// such nodes exponentially often. `share` therefore computes the large ones ahead, and keeps a failure as a
// value that is raised only where the node is used. No branch sees an error that it would not have met.
#pragma once

#include "codegen/emit/kernel_builder.h"
#include "frontend/ir/ir.h"

#include <llvm/ADT/DenseMap.h>

#include <functional>
#include <span>
#include <vector>

namespace mloadc::emit {

/// A module, and what its kernels need to know of its nodes.
struct Source {
  Source(const ir::Module &module, const KernelSet &kernels, bool fastPaths);

  const ir::Module &module;
  const KernelSet &kernels;
  bool fastPaths;
  std::vector<uint32_t> treeSize; ///< with nothing shared; it saturates
  std::vector<bool> perAction;    ///< it draws an identity number, which actions must not share
};

class Expressions {
public:
  /// Gives the nodes that only the kernel can: FieldBytes, Stored, Image, Operand, Updated and Input.
  using Leaves = std::function<Datum(const ir::Node &)>;

  Expressions(KernelBuilder &builder, const Source &source, Leaves leaves);

  Datum value(ir::NodeId id);
  /// Fails on NULL if the cell says so.
  Datum value(const ir::Cell &cell);
  /// Fails if the check does.
  void enforce(const ir::Check &check);
  /// Call it before emitting `roots`.
  void share(std::span<const ir::NodeId> roots);
  void share(std::span<const ir::Check> checks);

  /// What is computed while one of these lives is forgotten afterwards.
  class Scope {
  public:
    explicit Scope(Expressions &expressions) : expressions(expressions), mark(expressions.history.size()) {}
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;
    ~Scope();

  private:
    Expressions &expressions;
    size_t mark;
  };

private:
  struct Known {
    Datum datum;
    llvm::Value *failure = nullptr; ///< 0 or an ErrorCode, if the node was computed ahead and can fail
  };

  void remember(ir::NodeId id, const Known &known);
  Datum recall(ir::NodeId id);
  void computeAhead(ir::NodeId id);
  Datum compute(const ir::Node &node);
  Datum constant(const Constant &constant);
  Datum identity(uint32_t target);
  Datum connective(const ir::Node &node, bool deciding);
  Datum choice(const ir::Node &node);
  Datum coalesce(const ir::Node &node);
  Datum call(const ir::Node &node);
  Datum callGeneral(uint32_t index, std::span<const Datum> arguments);

  KernelBuilder &builder;
  const Source &source;
  Leaves leaves;
  llvm::DenseMap<ir::NodeId, Known> known;
  std::vector<ir::NodeId> history;
  llvm::Value *frame; ///< Values for a general routine: its result, then its arguments
};

} // namespace mloadc::emit
