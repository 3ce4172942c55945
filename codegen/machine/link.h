#pragma once

#include <filesystem>
#include <string_view>

namespace mloadc::machine {

/// Links an object with the runtime through the system's `c++`, which knows where the system's libraries are.
/// `output` is replaced only by a finished program. A failure is a JobError.
void linkProgram(std::string_view object, const std::filesystem::path &output);

} // namespace mloadc::machine
