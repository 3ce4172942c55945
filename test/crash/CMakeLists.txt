add_library(faulty_disk OBJECT faulty_disk.cpp faulty_vfs.cpp)
mloadc_own_code(faulty_disk)
target_link_libraries(faulty_disk PUBLIC mloadc_runtime)

add_executable(journal_test journal_test.cpp)
mloadc_own_code(journal_test)
target_link_libraries(journal_test PRIVATE faulty_disk GTest::gtest_main)
add_test(NAME crash_journal COMMAND journal_test --gtest_brief=1)

add_executable(crash_test crash_test.cpp job_site.cpp race.cpp)
mloadc_own_code(crash_test)
target_compile_definitions(crash_test PRIVATE MLOADC_CRASH_JOBS="${CMAKE_CURRENT_SOURCE_DIR}/jobs"
                                              MLOADC_PROGRAM="$<TARGET_FILE:mloadc>")
add_dependencies(crash_test mloadc)
target_link_libraries(crash_test PRIVATE faulty_disk mloadc_codegen mloadc_frontend mloadc_options)
set_target_properties(crash_test journal_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)

foreach(fault power-loss io-error full-disk)
  add_test(NAME crash_multiload_${fault} COMMAND crash_test multiload --fault ${fault})
endforeach()
foreach(job fastload tpump purge setup)
  add_test(NAME crash_${job} COMMAND crash_test ${job})
endforeach()
add_test(NAME crash_first_load COMMAND crash_test first_load --crashes 100)
add_test(NAME crash_statements COMMAND crash_test statements --crashes 300)

add_test(NAME crash_transporter COMMAND crash_test transporter --crashes 300)
add_test(NAME race_statement_beside_task COMMAND crash_test count_both --beside add_to_both)
add_test(NAME race_alter_beside_insert COMMAND crash_test drop_range --beside add_to_range)

# The test must notice when any kind of sync is taken out.
foreach(syncs work- blocks- dictionary.db)
  add_test(NAME crash_without_syncs_of_${syncs} COMMAND crash_test multiload --fault power-loss --ignore-syncs ${syncs})
  set_tests_properties(crash_without_syncs_of_${syncs} PROPERTIES PASS_REGULAR_EXPRESSION "FAILED: multiload: seed")
endforeach()
add_test(NAME crash_without_syncs_of_amp_folders COMMAND crash_test multiload --fault power-loss --ignore-syncs amp-0/.)
add_test(NAME crash_without_syncs_of_store_folder COMMAND crash_test setup --fault power-loss --ignore-syncs store/.)
set_tests_properties(crash_without_syncs_of_amp_folders crash_without_syncs_of_store_folder
                     PROPERTIES PASS_REGULAR_EXPRESSION "FAILED: [a-z]+: seed")
