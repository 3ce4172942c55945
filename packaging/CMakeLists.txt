# What is installed besides the libraries, and the Debian package.
install(TARGETS mloadc DESTINATION bin)
install(FILES ${PROJECT_SOURCE_DIR}/runtime/input/mloadc_inmod.h DESTINATION include)
install(FILES mloadc.bash DESTINATION share/bash-completion/completions RENAME mloadc)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md ${PROJECT_SOURCE_DIR}/NOTICES.md
        DESTINATION share/doc/mloadc)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples DESTINATION share/doc/mloadc
        USE_SOURCE_PERMISSIONS PATTERN mloadc.store EXCLUDE)
install(PROGRAMS ${PROJECT_SOURCE_DIR}/scripts/postgres-cluster DESTINATION share/doc/mloadc/scripts)

set(man_pages ${CMAKE_CURRENT_BINARY_DIR}/man1)
add_custom_command(
  OUTPUT ${man_pages}/mloadc.1
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${man_pages}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/man_pages.py ${man_pages} $<TARGET_FILE:mloadc>
          ${MLOADC_DROP_IN_COMMANDS}
  DEPENDS mloadc man_pages.py
  VERBATIM)
add_custom_target(mloadc_man_pages ALL DEPENDS ${man_pages}/mloadc.1)
install(DIRECTORY ${man_pages} DESTINATION share/man FILES_MATCHING PATTERN "mloadc*")

if(MLOADC_DROP_INS)
  foreach(name ${MLOADC_DROP_IN_COMMANDS})
    install(FILES $<TARGET_FILE_DIR:mloadc>/${name} DESTINATION bin)
    install(FILES ${man_pages}/${name}.1 DESTINATION share/man/man1)
  endforeach()
endif()

# The licences of the libraries that NOTICES.md lists, as the Debian packages that were linked give them.
foreach(package libabsl-dev libantlr4-runtime-dev libcli11-dev libdeflate-dev libfmt-dev liblz4-dev libpcre2-dev
                libsqlite3-dev libxxhash-dev libzstd-dev llvm-19-dev nlohmann-json3-dev zlib1g-dev libstdc++-12-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  if(EXISTS ${notice})
    install(FILES ${notice} DESTINATION share/doc/mloadc/notices RENAME ${package}.txt)
  else()
    message(WARNING "${notice} is missing, so an installation will lack that library's licence")
  endif()
endforeach()
install(FILES /usr/share/common-licenses/Apache-2.0 /usr/share/common-licenses/GPL-3
        DESTINATION share/doc/mloadc/notices OPTIONAL)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The mloadc maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "Runs the scripts of Teradata's load and export utilities, and builds native programs from them.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# `mloadc build` links through c++.
set(CPACK_DEBIAN_PACKAGE_DEPENDS g++)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, postgresql, sqlite3")
# They are loaded only for a PostgreSQL store, and for bteq at a terminal.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libpq5, libedit2")
include(CPack)
