// A Parallel Transporter job's checkpoint is a restart log table, named after the job.
//
//   TPT_nightly          of the job `nightly`
//   TPT_ann#1f3a9c07     of a job without a name that the user `ann` ran; the digits stand for its script
//   TPT_nightly#12.3     in another store than the checkpoint number 12: the progress of step 3, which changes it
#pragma once

#include "runtime/job/job.h"
#include "runtime/plan/task_plan.h"

namespace mloadc {

/// As given, or else the login name.
std::string jobNameOf(const TransporterOptions &options);

/// `digest` is that of the script.
std::string checkpointNameOf(const TransporterOptions &options, uint64_t digest);

/// `usual`, unless an earlier run of the job has left its checkpoint in another database: mending a job may change
/// its user or its tables.
TableName placeOfCheckpoint(Store &store, const TableName &usual);

/// The checkpoints of the job of this name, or of the unnamed jobs of this user.
std::vector<TableName> checkpointsOf(Catalog &store, std::string_view jobName);

/// The kind of the latest load that a checkpoint of this name records.
std::optional<TaskKind> latestLoadIn(Store &store, std::string_view checkpointName);

/// `twbrmcp`: gives up the job's checkpoints, in all stores or, if rows would be applied twice, in none.
/// Gives what it did.
std::string removeCheckpoints(std::span<const std::unique_ptr<Store>> stores, std::string_view jobName);

/// Schedulers retry under a new job name. So the failed job that holds a target of `task` is given up, provided that
/// it had done nothing at all.
void takeOverTargets(Store &store, const TaskPlan &task, const TableName &ownCheckpoint);

/// Such a retry begins at the first record. It is refused if the failed job's Stream or Inserter stopped in a target
/// of `task`, and warned if that job had finished the same task.
void checkNotAppliedBefore(Store &store, const TaskPlan &task, uint64_t taskDigest, const TableName &ownCheckpoint);

} // namespace mloadc
