add_library(mloadc_runtime STATIC)
target_link_libraries(mloadc_runtime PUBLIC ${MLOADC_RUNTIME_ARCHIVES} Threads::Threads ${CMAKE_DL_LIBS} m)
# The threads that load and query run the runtime's code. The rest is compiled as usual, and so comes from ccache.
option(MLOADC_THREAD_SANITIZER "Build the runtime with ThreadSanitizer" OFF)
if(MLOADC_THREAD_SANITIZER)
  add_compile_options(-fsanitize=thread -O1)
  target_link_options(mloadc_runtime PUBLIC -fsanitize=thread)
endif()
mloadc_folders_as_components(mloadc_runtime)

target_compile_definitions(runtime_support PRIVATE MLOADC_VERSION="${PROJECT_VERSION}")
set_source_files_properties(support/fmt_instances.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(support/digest_avx2.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -mavx2)
