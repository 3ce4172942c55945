add_library(mloadc_frontend STATIC)
set_target_properties(mloadc_frontend PROPERTIES LINKER_LANGUAGE CXX)
target_sources(mloadc_frontend PRIVATE ir/ir.h)
target_link_libraries(mloadc_frontend PUBLIC mloadc_runtime)

foreach(folder syntax ir sema query script)
  add_subdirectory(${folder})
endforeach()
