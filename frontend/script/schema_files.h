// `--schema` files: DDL as SHOW TABLE prints it, also as BTEQ's output surrounds it.
#pragma once

#include "frontend/script/script_input.h"

namespace mloadc {

class SchemaFiles {
public:
  /// Adds their syntax errors to `diagnostics`.
  SchemaFiles(const ScriptOptions &options, Diagnostics &diagnostics);

  /// What they define, in order. A name without a database is in that of the file's last DATABASE statement, or else
  /// in `user`'s. Views and CREATE TABLE AS may draw on the store, if there is one.
  std::vector<Table> definitions(const std::string &user, Catalog *store, Diagnostics &diagnostics);

private:
  struct File {
    std::unique_ptr<ScriptInput> input;
    std::vector<ast::Statement> statements;
  };

  DataRules rules;
  std::vector<File> files;
};

} // namespace mloadc
