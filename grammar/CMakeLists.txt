find_program(ANTLR4 antlr4 REQUIRED)
find_package(antlr4-runtime REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR})
set(generate ${ANTLR4} -Dlanguage=Cpp -no-listener -no-visitor -Werror -package mloadc::grammar -o ${generated})
add_custom_command(
  OUTPUT ScriptLexer.cpp ScriptLexer.h ScriptParser.cpp ScriptParser.h
  COMMAND ${generate} ScriptLexer.g4 ScriptParser.g4
  DEPENDS ScriptLexer.g4 ScriptParser.g4 Expressions.g4 Queries.g4 Definitions.g4 MultiLoad.g4 FastLoad.g4 Bteq.g4
          Transporter.g4
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Generating the lexer and the parser")

add_library(mloadc_grammar STATIC ScriptLexer.cpp ScriptParser.cpp)
# ANTLR 4.7 writes u8"" literals that C++20 refuses. More than -O1 takes minutes and gains nothing.
target_compile_options(mloadc_grammar PRIVATE -O1 -g0 -fno-char8_t -w)
target_include_directories(mloadc_grammar SYSTEM PUBLIC ${ANTLR4_INCLUDE_DIR} ${generated})
target_link_libraries(mloadc_grammar PUBLIC antlr4_static)
