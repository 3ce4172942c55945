add_test(NAME model COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_model.py $<TARGET_FILE:mloadc>)
add_test(NAME queries COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_queries.py $<TARGET_FILE:mloadc>)
add_test(NAME round_trip
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_round_trip.py $<TARGET_FILE:mloadc>)
add_test(NAME picking COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_picking.py $<TARGET_FILE:mloadc>)
