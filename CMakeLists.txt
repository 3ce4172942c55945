cmake_minimum_required(VERSION 3.25)

# The runtime's inlined paths are bitcode for LLVM 19, so the project is built with its compiler.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_C_COMPILER clang-19)
  set(CMAKE_CXX_COMPILER clang++-19)
endif()
project(mloadc VERSION 0.2.0 DESCRIPTION "A compiler for Teradata MultiLoad scripts" LANGUAGES C CXX)

include(cmake/settings.cmake)
include(cmake/dependencies.cmake)
include(cmake/components.cmake)
include(CTest)

add_subdirectory(runtime)
add_subdirectory(grammar)
add_subdirectory(frontend)
add_subdirectory(codegen)
add_subdirectory(tools)
add_subdirectory(packaging)
if(BUILD_TESTING)
  add_subdirectory(test)
endif()
