#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace mloadc {

/// Finds rows, which are numbered from 0, by a digest. A step takes the same time however many rows share one.
class DigestChains {
public:
  static constexpr uint32_t none = UINT32_MAX;

  explicit DigestChains(size_t rows) : heads(headsFor(rows), none) { links.reserve(rows); }

  /// In place of the digest that the row had. Without one, it is not found.
  void set(uint32_t row, std::optional<uint32_t> digest) {
    if (row >= links.size())
      grow(row + 1);
    unlink(row);
    if (digest)
      link(row, *digest);
  }

  /// The first row with the digest that `accept` takes, in no particular order.
  template <typename Accept> uint32_t find(uint32_t digest, Accept accept) const {
    for (uint32_t row = heads[digest & (heads.size() - 1)]; row != none; row = links[row].next)
      if (links[row].digest == digest && accept(row))
        return row;
    return none;
  }

  uint64_t memoryBytes() const { return links.size() * sizeof(Link) + heads.size() * sizeof(uint32_t); }

private:
  static constexpr uint32_t unlinked = none - 1;
  struct Link {
    uint32_t digest = 0;
    uint32_t next = none;
    uint32_t previous = unlinked;
  };

  static size_t headsFor(size_t rows) { return std::bit_floor(rows + 1) * 4; }
  uint32_t &headOf(uint32_t digest) { return heads[digest & (heads.size() - 1)]; }

  void link(uint32_t row, uint32_t digest) {
    links[row] = {digest, std::exchange(headOf(digest), row), none};
    if (links[row].next != none)
      links[links[row].next].previous = row;
  }

  void unlink(uint32_t row) {
    const Link old = std::exchange(links[row], {});
    if (old.previous == unlinked)
      return;
    (old.previous == none ? headOf(old.digest) : links[old.previous].next) = old.next;
    if (old.next != none)
      links[old.next].previous = old.previous;
  }

  void grow(size_t rows) {
    links.resize(rows);
    if (rows <= heads.size())
      return;
    heads.assign(headsFor(rows), none);
    for (uint32_t row = 0; row < rows; ++row)
      if (links[row].previous != unlinked)
        link(row, links[row].digest);
  }

  std::vector<Link> links;
  std::vector<uint32_t> heads;
};

} // namespace mloadc
