// Text as one input spells it: in the client's character set and, for UTF-16, the input's own byte order.
#pragma once

#include "runtime/values/charset.h"

#include <string>
#include <string_view>

namespace mloadc {

class ClientText {
public:
  ClientText(const ClientCharset &charset, bool bigEndian);

  /// The bytes in a delimiter or a line end.
  size_t unit() const { return wide ? 2 : 1; }
  /// Kernels take UTF-16 little-endian, so a big-endian input's bytes change places.
  bool swapsBytes() const { return wide && bigEndian; }
  bool needsDecoding() const { return !charset.needsNoDecoding(); }

  /// Whether the bytes start in the middle of a character.
  bool continuesCharacter(std::string_view bytes) const {
    return wide ? (bytes[bigEndian ? 0 : 1] & 0xFC) == 0xDC
                : charset.family == ClientCharset::Family::Utf8 && (bytes[0] & 0xC0) == 0x80;
  }

  /// A delimiter or the like, from a script's bytes. Throws if the character set lacks it.
  std::string fromScript(std::string_view text) const;
  /// Into the client's repertoire. `out` needs `ClientCodec::roomFor` the bytes. Gives the end of what it wrote.
  char *decode(std::string_view bytes, char *out) const;
  /// As UTF-8, whether the bytes are valid or not.
  std::string readable(std::string_view bytes) const;
  /// Between the input's byte order and the kernels', in either direction.
  void swapIfNeeded(char *bytes, size_t size) const;

private:
  ClientCharset charset;
  ClientCodec codec;
  bool wide;
  bool bigEndian;
};

} // namespace mloadc
