// Values as Slurm's sacct prints them. Each function gives nothing for text of another form.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "planner/time.hpp"

namespace canopy::sim::sacct {

// "2024-03-01T08:00:00", taken as it stands, whatever its zone; or seconds since 1970.
std::optional<Time> parse_date(std::string_view text);
// "[DD-[HH:]]MM:SS" or "HH:MM:SS".
std::optional<Duration> parse_elapsed(std::string_view text);
// The same, and 0 for the words that stand for no limit of the job's own.
std::optional<Duration> parse_limit(std::string_view text);
// "64", or "2K" for 2048.
std::optional<Amount> parse_count(std::string_view text);
// The same without a limit on its size. Without a letter, it is in `unit`: 'M' or ' '.
std::optional<Amount> parse_amount(std::string_view text, char unit);

// These three are for values as administrators write them.
// As parse_slurm_time(), cut at 100 years.
std::optional<Duration> parse_configured_time(std::string_view text);
std::optional<double> parse_weight(std::string_view text);
bool is_unlimited(std::string_view text);

// What a list does not name is 0.
struct Tres {
  Amount cpus = 0, nodes = 0, gpus = 0, mebibytes = 0;
  std::string gpu_models;                // joined by '|', if every GPU has one
  std::map<std::string, Amount> others;  // generic resources by name, and "license/NAME"
};
// "cpu=64,mem=62.50G,node=8,gres/gpu=2", or empty.
std::optional<Tres> parse_tres(std::string_view text);
// "gpu:2", "gpu:v100:2(IDX:0-1),shard:4", or empty.
std::optional<Tres> parse_gres(std::string_view text);

struct ReqMem {
  enum class Per : std::uint8_t { job, node, cpu, unknown } per = Per::unknown;
  Amount mebibytes = 0;  // 0 asks for all that each node has
};
// "500G", "4000Mn" or "2Gc". Empty text, and a figure that sacct marks with '?', are unknown.
std::optional<ReqMem> parse_req_mem(std::string_view text);

}  // namespace canopy::sim::sacct
