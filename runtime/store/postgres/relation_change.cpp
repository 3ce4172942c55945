#include "runtime/store/postgres/relation_change.h"

#include "runtime/store/counts_archive.h"
#include "runtime/store/postgres/relation_writer.h"

namespace mloadc::postgres {

static void members(Archive &archive, RelationChange::Outcome &outcome) {
  RowCounts &counts = outcome.counts;
  archive("inserts", counts.inserts)("updates", counts.updates)("deletes", counts.deletes);
  archive("duplicates", counts.duplicates)("shards", outcome.shards);
  countsByCode(archive, "errors", counts.errors);
}

class RelationChange::CommittingChannel final : public RangeChannel {
public:
  CommittingChannel(RelationChange &change, unsigned range) : change(change), range(range) {
    if (const auto found = change.unfinished.find(range); found != change.unfinished.end())
      redone = &found->second;
  }

  Connection &reading(Server &server) override { return transactions.on(server); }

  void write(Server &server, const Command &command, bool /*erases*/) override {
    if (redone && !redone->missingShards.contains(server.name))
      return;
    transactions.on(server).run(command);
    if (server.isShard())
      written.insert(&server);
  }

  void finish(const RowCounts &counts) override {
    Server &coordinator = change.cluster.coordinator;
    Outcome outcome{counts};
    if (redone)
      for (const std::string &shard : redone->missingShards)
        written.insert(&change.cluster.server(shard));
    for (Server *shard : written) {
      transactions.on(*shard).run(markApplied(change.id, *shard, range));
      outcome.shards.push_back(shard->name);
    }
    if (!redone) {
      transactions.on(coordinator).run(markApplied(change.id, coordinator, range, toCbor(outcome)));
      transactions.commit(coordinator);
    }
    for (Server *shard : written)
      transactions.commit(*shard);
    transactions.rollBack();
    change.noteFinished(range, redone ? redone->counts : counts);
  }

private:
  RelationChange &change;
  unsigned range;
  const Unfinished *redone = nullptr;
  // At this level the server refuses to change a row that another client has changed since it was fetched.
  OpenTransactions transactions{"BEGIN ISOLATION LEVEL REPEATABLE READ"};
  std::set<Server *> written;
};

class RelationChange::SpoolingChannel final : public RangeChannel {
public:
  SpoolingChannel(RelationChange &change, unsigned range) : change(change), range(range) {}

  Connection &reading(Server &server) override { return transactions.on(server); }
  void write(Server &server, const Command &command, bool erases) override {
    (erases ? change.erasures : change.additions).add(server, command);
  }
  void finish(const RowCounts &counts) override {
    transactions.rollBack();
    change.noteFinished(range, counts);
  }

private:
  RelationChange &change;
  unsigned range;
  OpenTransactions transactions{"BEGIN ISOLATION LEVEL REPEATABLE READ"};
};

RelationChange::RelationChange(Cluster &cluster, Relation target, std::optional<Relation> errorTable, std::string id,
                               bool dropOldRows, std::unique_ptr<Lock> writeLock)
    : cluster(cluster), relation(std::move(target)), errorTable(std::move(errorTable)), id(std::move(id)),
      writeLock(std::move(writeLock)) {
  if (!this->id.empty())
    readMarks();
  for (const Leaf &leaf : relation.leaves) {
    if (dropOldRows)
      erasures.add(*leaf.server, {"DELETE FROM " + leaf.sql});
    else if (leaf.server->connect()->query("SELECT FROM " + leaf.sql + " LIMIT 1").rows() != 0)
      empty = false;
  }
  // A purge that has emptied some shards must still be finished.
  empty = empty && unfinished.empty();
}

std::set<Server *> RelationChange::servers() const {
  std::set<Server *> all{&cluster.coordinator};
  for (const Leaf &leaf : relation.leaves)
    all.insert(leaf.server);
  return all;
}

void RelationChange::readMarks() {
  std::map<std::string, std::map<unsigned, std::string>> marks;
  for (Server *server : servers()) {
    Cluster::prepareSchema(*server->connect(), true);
    marks[server->name] = appliedParts(*server, id);
  }
  for (const auto &[range, bytes] : marks.at("")) {
    const auto outcome = fromCbor<Outcome>(bytes);
    Unfinished rest{outcome.counts};
    for (const std::string &shard : outcome.shards)
      if (!marks[shard].contains(range))
        rest.missingShards.insert(shard);
    if (rest.missingShards.empty())
      finished[range] = outcome.counts;
    else
      unfinished[range] = std::move(rest);
  }
}

std::map<unsigned, RowCounts> RelationChange::finishedRanges() const {
  const std::scoped_lock lock(mutex);
  return finished;
}

void RelationChange::noteFinished(unsigned range, const RowCounts &counts) {
  const std::scoped_lock lock(mutex);
  finished[range] = counts;
}

std::unique_ptr<RangeWriter> RelationChange::openRange(unsigned range) {
  const WriterSetup setup{cluster, relation, errorTable ? &*errorTable : nullptr};
  if (id.empty())
    return makeRelationWriter(setup, range, std::make_unique<SpoolingChannel>(*this, range));
  return makeRelationWriter(setup, range, std::make_unique<CommittingChannel>(*this, range));
}

void RelationChange::publish(ClusterCommit &commit) {
  const auto run = [&](Server &server, const Command &command) { commit.run(server, command); };
  erasures.replay(run);
  additions.replay(run);
}

std::set<std::string> RelationChange::forgetRanges(Connection &coordinator, const std::string &id) {
  const Result marks =
      coordinator.query("DELETE FROM mloadc.applied WHERE change = $1 AND server = '' RETURNING outcome", {id});
  std::set<std::string> shards;
  for (size_t row = 0; row < marks.rows(); ++row)
    for (const std::string &shard : fromCbor<Outcome>(marks.text(row, 0)).shards)
      shards.insert(shard);
  return shards;
}

} // namespace mloadc::postgres
