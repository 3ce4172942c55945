// Compiled objects, kept between runs. Their code is executed, so the folder must be the user's alone. Nothing
// here fails: a cache that cannot be used, or an entry that is damaged, only means compiling.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace mloadc {

class ObjectCache {
public:
  static constexpr uint64_t defaultCapacity = uint64_t{32} << 20;

  /// `$XDG_CACHE_HOME/mloadc`, or else `~/.cache/mloadc`.
  static std::filesystem::path usualFolder();

  explicit ObjectCache(std::filesystem::path folder, uint64_t capacityBytes = defaultCapacity);

  /// `source` is all that shapes the object, apart from the compiler itself.
  std::optional<std::string> find(std::string_view source) const;
  /// Makes room by dropping the entries that were used longest ago.
  void add(std::string_view source, std::string_view object) const;

private:
  void evict() const;

  std::filesystem::path folder;
  uint64_t capacityBytes;
};

} // namespace mloadc
