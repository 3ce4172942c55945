mloadc_component(frontend_sema mloadc_frontend constraints.cpp context.cpp conversion.cpp expression.cpp literal.cpp
                 rows.cpp target.cpp types.cpp)
