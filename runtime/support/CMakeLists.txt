mloadc_component(runtime_support mloadc_runtime bytes.cpp digest.cpp error_code.cpp interrupt.cpp output_file.cpp parallel.cpp paths.cpp sqlite.cpp text.cpp)
