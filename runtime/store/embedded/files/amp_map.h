// The AMPs of a store as of one moment: which has each hash range, which stands in for which, and which are down.
#pragma once

#include "runtime/values/hash.h"

#include <array>
#include <string>
#include <vector>

namespace mloadc::embedded {

inline constexpr unsigned defaultAmps = 4;
inline constexpr unsigned mostAmps = 128;

inline uint32_t firstHashOf(unsigned range) { return range << 24; }
inline uint32_t lastHashOf(unsigned range) { return range << 24 | 0xffffff; }

struct AmpMap {
  struct Amp {
    unsigned fallback = 0; ///< the AMP that holds its second copies; itself if it is the only one
    bool down = false;     ///< taken down, or without its folder
  };

  std::string root;
  int64_t formatVersion = 0; ///< of the store, which says what may be written to them
  std::vector<Amp> amps;
  std::array<uint8_t, hashRangeCount> ampOfRange{};

  unsigned count() const { return amps.size(); }
  unsigned copiesFor(bool fallback) const { return fallback && count() > 1 ? 2 : 1; }
  /// The AMP that holds this copy of what belongs to `amp`.
  unsigned holder(unsigned amp, unsigned copy) const { return copy == 0 ? amp : amps[amp].fallback; }
  bool isUp(unsigned amp, unsigned copy) const { return !amps[holder(amp, copy)].down; }
  /// Throws unless one of the copies is on an AMP that is up.
  void requireUp(unsigned amp, unsigned copies, const std::string &table) const;

  std::string folder(unsigned amp) const;
  std::string segmentPath(unsigned amp, unsigned copy, uint64_t file) const;
  std::string workPath(unsigned amp, unsigned copy, uint64_t table) const;
};

std::string ampFolder(const std::string &root, unsigned amp);

// Files in an AMP's folder are named by one of these and a hexadecimal number.
inline constexpr std::string_view segmentPrefix = "blocks-";
inline constexpr std::string_view workPrefix = "work-";
inline constexpr std::string_view mirrorPrefix = "mirror-";

struct NumberedFile {
  uint64_t number;
  std::string path;
};

std::string numberedPath(const std::string &folder, std::string_view prefix, uint64_t number);
/// None if the folder is missing.
std::vector<NumberedFile> listNumbered(const std::string &folder, std::string_view prefix);

} // namespace mloadc::embedded
