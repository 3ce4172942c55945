mloadc_component(runtime_postgres mloadc_runtime
  advisory_locks.cpp binary_form.cpp cluster.cpp cluster_commit.cpp command_spool.cpp connection.cpp libpq.cpp
  postgres_store.cpp relation.cpp relation_change.cpp relation_reader.cpp relation_writer.cpp row_sets.cpp
  server_work_file.cpp table_ddl.cpp write_batch.cpp)
