#!/usr/bin/env bash
# The input of the jobs beside it. A restart needs the same bytes.
set -euo pipefail
seq 120 | awk '{ print $1 "|" $1 % 2 }' >samples.txt
seq 3000 | awk '{ print $1 "|" $1 % 10 } END { print "x|1"; print "7|1" }' >accounts.txt
seq 2851 3150 | awk '{ print ($1 == 2900 ? "x" : $1) "|100" }' >feed.txt
