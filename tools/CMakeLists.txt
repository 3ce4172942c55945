# The options that built programs have too.
add_library(mloadc_options STATIC)
target_link_libraries(mloadc_options PUBLIC mloadc_runtime)
mloadc_component(tools_options mloadc_options command_line.cpp configuration.cpp options.cpp)

add_executable(mloadc)
target_link_libraries(mloadc PRIVATE mloadc_codegen mloadc_frontend mloadc_options)
mloadc_component(tools_commands mloadc
  amp_command.cpp
  build_command.cpp
  check_command.cpp
  csv_options.cpp
  diff_command.cpp
  drop_in.cpp
  dump_command.cpp
  estimate_command.cpp
  errors_command.cpp
  export_command.cpp
  main.cpp
  named_table.cpp
  plain_sql.cpp
  query_command.cpp
  run_command.cpp
  scripts.cpp
  sql_command.cpp
  status_commands.cpp
  terminal.cpp
  tpt_commands.cpp
  tpt_tdload.cpp
  verify_command.cpp
  views.cpp)

foreach(name ${MLOADC_DROP_IN_COMMANDS})
  add_custom_command(TARGET mloadc POST_BUILD
                     COMMAND ${CMAKE_COMMAND} -E create_symlink mloadc $<TARGET_FILE_DIR:mloadc>/${name})
endforeach()

# All that `mloadc build` links a script's kernels with, as one archive. mloadc finds it by its own path.
add_library(mloadc_program_main STATIC)
mloadc_component(tools_program_main mloadc_program_main program_main.cpp old_glibc.cpp)
set_source_files_properties(old_glibc.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set(program_archive ${PROJECT_BINARY_DIR}/lib/mloadc/libprogram.a)
set(program_parts mloadc_program_main mloadc_options mloadc_runtime)
list(TRANSFORM program_parts REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE program_part_files)
find_program(LLVM_AR llvm-ar-19 REQUIRED)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/mloadc)
add_custom_command(
  OUTPUT ${program_archive}
  COMMAND ${CMAKE_COMMAND} -E rm -f ${program_archive}
  COMMAND ${LLVM_AR} qcL ${program_archive} ${program_part_files} ${MLOADC_RUNTIME_ARCHIVES}
  DEPENDS ${program_parts}
  VERBATIM)
add_custom_target(mloadc_program_archive DEPENDS ${program_archive})
add_dependencies(mloadc mloadc_program_archive)
install(FILES ${program_archive} DESTINATION lib/mloadc)
