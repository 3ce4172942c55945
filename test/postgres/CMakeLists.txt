foreach(suite tables faults model snapshots refusals other_clients native_tables real_servers statements diff
              transporter)
  add_test(NAME postgres_${suite} COMMAND Python3::Interpreter -B -m unittest test_${suite}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(postgres_${suite} PROPERTIES ENVIRONMENT MLOADC=$<TARGET_FILE:mloadc>)
endforeach()

add_test(NAME postgres_disturbed_model COMMAND Python3::Interpreter -B disturbed_model.py
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(postgres_disturbed_model PROPERTIES ENVIRONMENT MLOADC=$<TARGET_FILE:mloadc>)
