#pragma once

#include "runtime/support/errors.h"

#include <memory>
#include <mutex>
#include <optional>
#include <string>

namespace mloadc {

/// A format is nearly always a literal, so the first one is kept, and only another is parsed for each value.
template <auto Parse> class FormatArgument {
public:
  using Format = decltype(Parse({}));

  FormatArgument() : first(std::make_unique<First>()) {}

  template <typename Use> ErrorCode with(std::string_view text, Use use) const {
    std::call_once(first->once, [&] {
      first->text = text;
      first->format = parse(text);
    });
    if (text == first->text)
      return first->format ? use(*first->format) : ErrorCode::BadOracleFormat;
    const std::optional<Format> other = parse(text);
    return other ? use(*other) : ErrorCode::BadOracleFormat;
  }

private:
  struct First {
    std::once_flag once;
    std::string text;
    std::optional<Format> format;
  };

  std::optional<Format> parse(std::string_view text) const {
    try {
      return Parse(text);
    } catch (const DatabaseError &) {
      return std::nullopt;
    }
  }

  std::unique_ptr<First> first;
};

} // namespace mloadc
