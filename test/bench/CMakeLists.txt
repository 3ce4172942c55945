# The benchmark compiles this for itself. Here it is held to the project's warnings and lint.
add_executable(bench_generate generate.cpp)
mloadc_own_code(bench_generate)
set_target_properties(bench_generate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
