// A user's OUTMOD routine, which sees each record of an export, and may change or drop it.
// docs/reference/exits.md has its rules.
#pragma once

#include "runtime/support/paths.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace mloadc {

/// A routine that fails is a JobError.
class Outmod {
public:
  Outmod(const std::string &module, const PathMap &paths);

  /// What is to be written for a record of the nth SELECT, if anything. It lasts until the next call.
  std::optional<std::string_view> filter(std::string_view record, int select);
  void finish();

private:
  enum Entry : uint8_t { Initial = 1, End = 2, Row = 3 };

  std::optional<std::string_view> call(Entry entry, std::string_view record, int select);

  std::string module;
  std::unique_ptr<void, int (*)(void *)> library;
  int (*routine)(int *, int *, int *, char *, int *, char *) = nullptr;
  std::vector<char> given, made;
};

} // namespace mloadc
