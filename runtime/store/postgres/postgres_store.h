// A PostgreSQL database as a store: see docs/reference/postgresql.md.
#pragma once

#include "runtime/store/store.h"

namespace mloadc::postgres {

std::unique_ptr<Store> openPostgresStore(const StoreOptions &options);

} // namespace mloadc::postgres
