mloadc_unit_test(values mloadc_runtime
  conversion_test.cpp expression_test.cpp field_test.cpp function_test.cpp property_test.cpp row_test.cpp)
