// All that a built program knows of its script, apart from the machine code.
#pragma once

#include "runtime/plan/step.h"

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace mloadc {

struct ProgramStep {
  /// What must be known of a step without decoding it, which takes its variables.
  enum class Kind : uint8_t { Other, If, Else, EndIf, Task };

  Kind kind = Kind::Other;
  std::string encoded;
  uint32_t firstKernel = 0; ///< in the program's one table of kernels
  uint32_t kernelCount = 0;
};

struct ProgramImage {
  std::string scriptName;
  Utility utility = Utility::MultiLoad;
  DataRules rules;
  std::vector<ProgramStep> steps;
  std::vector<Table> schemaTables;
  std::map<std::string, std::string> fixedVariables; ///< given to `build`, by name in upper case

  // For `--help`.
  std::vector<std::string> tables;
  std::vector<std::string> inputs;
  std::vector<std::string> runTimeVariables;

  /// Its kernels follow those of the steps before it.
  void add(const Step &step, size_t kernelCount);
};

std::string encodeProgram(const ProgramImage &image);
ProgramImage decodeProgram(std::string_view bytes);

// `build` defines these in the object that it links with the runtime.
extern "C" {
extern const char mloadc_program_image[];
extern const uint64_t mloadc_program_image_size;
extern void *const mloadc_program_kernels[];
}

} // namespace mloadc
