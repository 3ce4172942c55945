mloadc_unit_test(task mloadc_runtime row_packer_test.cpp)
