mloadc_component(runtime_catalog mloadc_runtime show_table.cpp table.cpp)
