// The reader of each job format, and what tells its files from others. formats.cpp has the table.
#pragma once

#include "utils/sim/logs/lines.hpp"
#include "utils/sim/logs/records.hpp"

namespace canopy::sim {

JobLog read_swf(LineReader& lines, const JobLogOptions& options);
JobLog read_sacct(LineReader& lines, const JobLogOptions& options);
JobLog read_jobs_csv(LineReader& lines, const JobLogOptions& options);
JobLog read_spot(LineReader& lines, const JobLogOptions& options);
JobLog read_openb(LineReader& lines, const JobLogOptions& options);
JobLog read_jobspec_lines(LineReader& lines, const JobLogOptions& options);

// The names by which a header is known.
inline constexpr std::string_view sacct_columns[] = {
    "JobID", "JobIDRaw", "JobName", "Submit", "Start",     "End",      "Elapsed",
    "State", "ExitCode", "NCPUS",   "NNodes", "AllocCPUS", "Timelimit"};
inline constexpr std::string_view jobs_csv_columns[] = {"job_id",   "submit_time", "duration",
                                                        "num_inst", "num_cpu",     "num_gpu"};
inline constexpr std::string_view spot_columns[] = {"job_name", "cpu_request", "gpu_request",
                                                    "worker_num"};
inline constexpr std::string_view openb_columns[] = {"name",      "cpu_milli",     "memory_mib",
                                                     "gpu_milli", "creation_time", "deletion_time"};

}  // namespace canopy::sim
