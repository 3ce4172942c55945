#!/usr/bin/env bash
# Makes ./mloadc.store, with the mloadc on PATH. Each store.tar.gz is what its format version made, and never changes:
#
#   mkdir /tmp/format_1 && cd /tmp/format_1 && .../make_store.sh
#   tar --owner=0 --group=0 --numeric-owner --sort=name -czf store.tar.gz mloadc.store
set -euo pipefail
cp "$(dirname "$0")"/*.{mload,fastload,tpump,sql} .
"$(dirname "$0")/make_feeds.sh"

expect_status() {
  local status=0
  "${@:2}" >>jobs.log || status=$?
  [[ $status == "$1" ]]
}

expect_status 0 mloadc run fill.mload --schema schema.sql --charset UTF8
expect_status 137 env MLOADC_KILL_AT=acquisition:2 mloadc run acquiring.mload
expect_status 137 env MLOADC_KILL_AT=application:1 mloadc run applying.mload
expect_status 137 env MLOADC_KILL_AT=acquisition:1 mloadc run pumping.tpump
expect_status 4 mloadc run paused.fastload
