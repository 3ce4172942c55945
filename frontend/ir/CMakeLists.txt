mloadc_component(frontend_ir mloadc_frontend builder.cpp plan_printer.cpp printer.cpp prune.cpp)
