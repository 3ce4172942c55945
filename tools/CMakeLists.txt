# The options that built programs have too.
add_library(mloadc_options STATIC)
target_link_libraries(mloadc_options PUBLIC mloadc_runtime)
mloadc_component(tools_options mloadc_options command_line.cpp configuration.cpp options.cpp)

add_executable(mloadc)
target_link_libraries(mloadc PRIVATE mloadc_codegen mloadc_frontend mloadc_options)
mloadc_component(tools_commands mloadc
  check_command.cpp
  drop_in.cpp
  dump_command.cpp
  export_command.cpp
  main.cpp
  run_command.cpp
  scripts.cpp
  sql_command.cpp
  status_commands.cpp)

foreach(name mload fastload tpump)
  add_custom_command(TARGET mloadc POST_BUILD
                     COMMAND ${CMAKE_COMMAND} -E create_symlink mloadc $<TARGET_FILE_DIR:mloadc>/${name})
endforeach()
