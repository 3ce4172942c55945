add_library(mloadc_runtime STATIC)
target_link_libraries(mloadc_runtime PUBLIC ${MLOADC_RUNTIME_ARCHIVES} Threads::Threads ${CMAKE_DL_LIBS} m)
mloadc_folders_as_components(mloadc_runtime)

target_compile_definitions(runtime_support PRIVATE MLOADC_VERSION="${PROJECT_VERSION}")
set_source_files_properties(support/fmt_instances.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(support/digest_avx2.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -mavx2)
