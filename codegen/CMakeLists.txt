enable_language(ASM)
find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
# Linked statically, LLVM adds far less to the start of every command than its shared library does.
llvm_map_components_to_libnames(llvm_libraries bitreader instcombine linker runtimedyld scalaropts x86codegen)

# The fast paths as bitcode, for inlining into kernels.
set(inline_paths ${PROJECT_SOURCE_DIR}/runtime/kernel/inline_paths.cpp)
set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/inline_paths.bc)
add_custom_command(
  OUTPUT ${bitcode}
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang++ -std=c++20 -O2 -fPIC -fno-exceptions -fno-unroll-loops -fno-vectorize
          -fno-strict-aliasing -fno-ident -I${PROJECT_SOURCE_DIR} -MD -MF ${bitcode}.d -emit-llvm -c ${inline_paths}
          -o ${bitcode}
  DEPENDS ${inline_paths}
  DEPFILE ${bitcode}.d)
add_library(codegen_bitcode OBJECT machine/inline_paths.S)
target_include_directories(codegen_bitcode PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(machine/inline_paths.S PROPERTIES OBJECT_DEPENDS ${bitcode})

add_library(mloadc_codegen STATIC
  codegen.cpp
  emit/acquire.cpp
  emit/expressions.cpp
  emit/fast_calls.cpp
  emit/kernel_builder.cpp
  emit/kernels.cpp
  emit/record_fields.cpp
  emit/row_kernels.cpp
  emit/rows.cpp
  machine/backend.cpp
  machine/link.cpp
  machine/loaded_object.cpp
  object_cache.cpp
  program.cpp
  $<TARGET_OBJECTS:codegen_bitcode>)
mloadc_own_code(mloadc_codegen)
# Reading LLVM's headers takes longer than compiling all these files, so they are always compiled together.
set_target_properties(mloadc_codegen PROPERTIES UNITY_BUILD ON)
target_include_directories(mloadc_codegen SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(mloadc_codegen PUBLIC mloadc_runtime PRIVATE ${llvm_libraries})
# LLVM's archives name shared libraries, such as Z3, that none of these components uses.
target_link_options(mloadc_codegen INTERFACE LINKER:--as-needed)
