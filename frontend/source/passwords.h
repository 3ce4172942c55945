// Finds passwords in a script's text, so that nothing prints them.
//
// It does not rely on the text being a valid script: a password is also hidden in a comment, after a missing
// semicolon and after a misspelt LOGON. Hiding too much only shortens an echo.
#pragma once

#include "runtime/script/characters.h"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mloadc {

/// In order, and apart from each other.
std::vector<TextSpan> findPasswords(std::string_view text);
/// Also its first lines, if it begins as `system/user,password` or `password=...` does, or with a word by itself.
std::vector<TextSpan> findPasswordsOfRunFile(std::string_view text);
/// In order, with those that touch made one.
std::vector<TextSpan> joinedSpans(std::vector<TextSpan> spans);

/// The part `wanted` of the text, less the `hidden` spans.
std::string withoutSpans(std::string_view text, TextSpan wanted, std::span<const TextSpan> hidden);
std::string withoutPasswords(std::string_view text);

/// Where the separator before the password is, in the arguments of a LOGON: `system/user,password`,
/// `system/user/password` or `user,password`. A blank after the user counts as one too, since what follows it must
/// not be shown. Their size if they have none.
size_t passwordSeparator(std::string_view arguments);

} // namespace mloadc
