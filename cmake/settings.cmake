if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
option(MLOADC_WERROR "Treat compiler warnings as errors" OFF)
option(MLOADC_UNITY "Compile each folder as a few large files: quicker from cold, slower after one edit" ON)
option(MLOADC_DROP_INS "Install the commands that stand in for Teradata's, such as mload and bteq" ON)

# Each is a link to mloadc, and has a man page.
set(MLOADC_DROP_IN_COMMANDS mload fastload tpump bteq fexp tbuild tdload twbrmcp)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
endif()

add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(-B/usr/lib/llvm-19/bin -fuse-ld=lld LINKER:--gc-sections)
include_directories(${PROJECT_SOURCE_DIR})

# Debian's libstdc++ calls its own deprecated functions, in std::stable_sort for one.
set(MLOADC_WARNINGS -Wno-deprecated-declarations -Wall -Wextra -Wimplicit-fallthrough -Wno-missing-designated-field-initializers
                    -Wno-missing-field-initializers $<$<BOOL:${MLOADC_WERROR}>:-Werror>)
