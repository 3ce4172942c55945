mloadc_component(runtime_explain mloadc_runtime print_rejections.cpp rejections.cpp reread.cpp write_records.cpp)
