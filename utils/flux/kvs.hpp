// The records of jobs in Flux's key-value store.
#pragma once

#include <span>

#include "resource/placement.hpp"
#include "utils/flux/broker.hpp"

namespace canopy::flux {

struct JobRecord {
  JobId job;
  std::string_view name;  // such as R or eventlog
};

std::string key_of(JobRecord record);

// The handler gets a response that either has an errnum or is for value_in().
void look_up(Broker& broker, JobRecord record, Broker::Handler handler);
std::string value_in(const Message& response);

// Stores all the values or none.
void commit(Broker& broker, std::span<const std::pair<JobRecord, std::string>> values,
            Broker::Handler handler);

}  // namespace canopy::flux
