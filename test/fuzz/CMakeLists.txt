# libFuzzer targets under ASan and UBSan. Only the code under test is compiled again, and only when ctest or
# `--target fuzzers` asks: the rest comes from the ordinary libraries.
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL TRUE)
add_compile_options(${sanitizers} -O0 -gline-tables-only)
add_link_options(${sanitizers})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)

add_custom_target(fuzzers)
add_test(NAME build_fuzzers COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target fuzzers)
set_tests_properties(build_fuzzers PROPERTIES FIXTURES_SETUP fuzzers PROCESSORS 2)

# The object library `sanitized_NAME`, from the sources and settings of the component NAME.
function(mloadc_sanitized component)
  get_target_property(folder ${component} SOURCE_DIR)
  get_target_property(sources ${component} SOURCES)
  add_library(sanitized_${component} OBJECT)
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
    target_sources(sanitized_${component} PRIVATE ${source})
  endforeach()
  foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS)
    set_property(TARGET sanitized_${component} PROPERTY ${property} $<TARGET_PROPERTY:${component},${property}>)
  endforeach()
  target_compile_options(sanitized_${component} PRIVATE -w)
  set_target_properties(sanitized_${component} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16
                                                          EXPORT_COMPILE_COMMANDS OFF)
  # For the headers that are generated.
  add_dependencies(sanitized_${component} ${component})
endfunction()

# The program `fuzz_NAME`, and a test that runs it for some SECONDS from a fixed seed, on an empty corpus and the
# SEEDS folders.
function(mloadc_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 fuzzer "" "SOURCE;SECONDS" "LIBRARIES;SEEDS")
  add_executable(fuzz_${name} ${fuzzer_SOURCE})
  target_link_libraries(fuzz_${name} PRIVATE ${fuzzer_LIBRARIES})
  add_dependencies(fuzzers fuzz_${name})
  add_test(NAME fuzz_${name}
           COMMAND sh -c "rm -rf $0 && mkdir $0 && exec \"$@\"" ${name}_corpus $<TARGET_FILE:fuzz_${name}> -seed=1
                   -max_total_time=${fuzzer_SECONDS} -max_len=2048 -verbosity=0 ${name}_corpus ${fuzzer_SEEDS})
  set_tests_properties(fuzz_${name} PROPERTIES FIXTURES_REQUIRED fuzzers)
endfunction()

set(readers runtime_input runtime_input_format runtime_input_source)
foreach(component ${readers})
  mloadc_sanitized(${component})
endforeach()
list(TRANSFORM readers PREPEND sanitized_)
add_library(record_fuzzing OBJECT fuzz_records.cpp)
# Delimited text has the most rules, so it gets a fuzzer to itself. The other takes all the rest.
foreach(name delimited undelimited)
  mloadc_fuzzer(${name} SOURCE record_fuzzer.cpp SECONDS 4 SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/records
                LIBRARIES record_fuzzing ${readers} mloadc_runtime)
  target_compile_definitions(fuzz_${name} PRIVATE FUZZES_DELIMITED=$<STREQUAL:${name},delimited>)
endforeach()

set(front_end frontend_source frontend_diagnostics frontend_syntax frontend_syntax_antlr frontend_lower
              frontend_lower_transporter frontend_sema_ddl)
foreach(component ${front_end})
  mloadc_sanitized(${component})
endforeach()
list(TRANSFORM front_end PREPEND sanitized_)
mloadc_fuzzer(script SOURCE script_fuzzer.cpp SECONDS 5 SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/scripts
              LIBRARIES ${front_end} mloadc_frontend)
