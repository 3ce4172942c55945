add_test(NAME docs_pages COMMAND Python3::Interpreter -B -m unittest test_pages
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

# The examples run against an installed copy, which is what a reader has. They need its drop-in commands.
if(MLOADC_DROP_INS)
  set(prefix ${CMAKE_CURRENT_BINARY_DIR}/installed)
  file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/guides/*.md ${PROJECT_SOURCE_DIR}/docs/reference/*.md)
  add_test(NAME docs_install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
  add_test(NAME docs_examples COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run_examples.py ${prefix}/bin
                                      ${PROJECT_SOURCE_DIR}/README.md ${pages})
  set_tests_properties(docs_install PROPERTIES FIXTURES_SETUP docs_installed)
  set_tests_properties(docs_examples PROPERTIES FIXTURES_REQUIRED docs_installed)
endif()
