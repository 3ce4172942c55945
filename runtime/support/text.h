// Names in scripts and SQL ignore the case of ASCII letters.
#pragma once

#include <string>
#include <string_view>

namespace mloadc {

std::string upperCased(std::string_view text);
std::string lowerCased(std::string_view text);
bool sameName(std::string_view left, std::string_view right);

} // namespace mloadc
