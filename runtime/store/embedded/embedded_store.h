// The store that needs no server: a folder of SQLite files. contents.h shows how a table is laid out in them, and
// docs/internals/store-format.md gives the bytes.
#pragma once

#include "runtime/store/store.h"

namespace mloadc::embedded {

std::unique_ptr<Store> openEmbeddedStore(const StoreOptions &options);

} // namespace mloadc::embedded
