mloadc_unit_test(task mloadc_runtime row_group_test.cpp row_packer_test.cpp)
