mloadc_unit_test(query mloadc_runtime key_test.cpp reading_test.cpp)
