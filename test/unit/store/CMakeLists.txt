mloadc_unit_test(store mloadc_runtime codec_test.cpp dictionary_test.cpp model_test.cpp protection_test.cpp
                 store_fixture.cpp writing_test.cpp)
