mloadc_component(runtime_plan mloadc_runtime archive.cpp codec.cpp statement_codec.cpp step.cpp step_codec.cpp
                 task_numbers.cpp template.cpp)
