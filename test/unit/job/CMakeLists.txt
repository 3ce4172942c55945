mloadc_unit_test(job mloadc_runtime codec_test.cpp commands_test.cpp expression_test.cpp variables_test.cpp)
