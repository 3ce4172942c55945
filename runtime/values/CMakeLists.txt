mloadc_component(runtime_values mloadc_runtime
  characters.cpp charset.cpp compare.cpp display.cpp hash.cpp interval.cpp row.cpp rules.cpp type.cpp value.cpp)
