mloadc_unit_test(support mloadc_runtime support_test.cpp)
