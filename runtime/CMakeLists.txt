add_library(mloadc_runtime STATIC support/fmt_instances.cpp)
target_link_libraries(mloadc_runtime PUBLIC ${MLOADC_RUNTIME_ARCHIVES} Threads::Threads ${CMAKE_DL_LIBS} m)

foreach(folder support values catalog plan kernel store store/postgres input task query estimate explain job program)
  add_subdirectory(${folder})
endforeach()
