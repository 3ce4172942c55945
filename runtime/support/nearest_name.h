#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace mloadc {

/// The candidate that `name` is most likely a slip for, ignoring letter case.
std::optional<std::string> nearestName(std::string_view name, std::span<const std::string> candidates);

} // namespace mloadc
