// An object file made ready to run in this process.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mloadc::machine {

class LoadedObject {
public:
  /// Links it against the functions of abi.h and fast_paths.h, and finds the named functions in it.
  LoadedObject(std::string_view object, std::span<const std::string> names);
  ~LoadedObject();

  std::span<void *const> entries() const { return addresses; }

private:
  class Memory;

  std::unique_ptr<Memory> memory;
  std::vector<void *> addresses;
};

} // namespace mloadc::machine
