# The project's own code, with its warnings. Under MLOADC_UNITY a target's files are compiled together, so
# names in anonymous namespaces must differ within a folder.
function(mloadc_own_code target)
  target_compile_options(${target} PRIVATE ${MLOADC_WARNINGS})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${MLOADC_UNITY} UNITY_BUILD_BATCH_SIZE 16)
endfunction()

# One folder's sources, as an object library that becomes part of `library`.
function(mloadc_component name library)
  if(NOT ARGN)
    return()
  endif()
  add_library(${name} OBJECT ${ARGN})
  mloadc_own_code(${name})
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

# A GoogleTest program, `unit_NAME`, that links `library`.
function(mloadc_unit_test name library)
  add_executable(unit_${name} ${ARGN})
  mloadc_own_code(unit_${name})
  # Optimising a test's own code takes longer than it saves.
  target_compile_options(unit_${name} PRIVATE -O0)
  target_link_libraries(unit_${name} PRIVATE ${library} GTest::gmock GTest::gtest_main)
  set_target_properties(unit_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
  add_test(NAME unit_${name} COMMAND unit_${name} --gtest_brief=1)
endfunction()
