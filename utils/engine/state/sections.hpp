// The large sections of a state file. A file with a right checksum may still be wrong, so each
// take_ checks all that the engine relies on, and throws InputError with the cause alone.
#pragma once

#include "match/schedule/cluster.hpp"
#include "utils/engine.hpp"
#include "utils/engine/state/encoding.hpp"

namespace canopy::state {

void put_machine(const Graph& given, Encoder& out);
Graph take_machine(Decoder& in);

// The clock, the record of every job, and the booking of each live one.
void put_jobs(const Ledger& ledger, const JobRecords& records, Encoder& out);
// Books into a cluster that has no jobs yet.
JobRecords take_jobs(Decoder& in, Cluster& cluster);

void put_waiting_jobs(const WaitingJobs& waiting, Encoder& out);
WaitingJobs take_waiting_jobs(Decoder& in, const JobRecords& records);

// The jobs must be booked first.
void put_maintenance(const Cluster& cluster, Encoder& out);
void take_maintenance(Decoder& in, Cluster& cluster);

}  // namespace canopy::state
