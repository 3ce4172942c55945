set(llvm_root /usr/lib/llvm-19)

function(mloadc_lit_suite name)
  add_test(NAME ${name}
           COMMAND Python3::Interpreter ${llvm_root}/build/utils/lit/lit.py -sv --no-progress-bar
                   -Dbuild=${PROJECT_BINARY_DIR} -Dllvm=${llvm_root} ${ARGN})
  set_tests_properties(${name} PROPERTIES PROCESSORS 2)
endfunction()

mloadc_lit_suite(lit ${CMAKE_CURRENT_SOURCE_DIR})
mloadc_lit_suite(lit_native -Dnative=1 ${CMAKE_CURRENT_SOURCE_DIR})
