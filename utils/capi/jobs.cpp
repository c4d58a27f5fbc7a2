// The C functions that match, book and cancel jobs.
#include "graphs/sets.hpp"
#include "utils/capi/boundary.hpp"

using namespace canopy;
using namespace canopy::capi;

namespace {

// match_op_t lists the operations in the order of their table.
static_assert(END_MATCH_OP_T - MATCH_ALLOCATE == operations.size());

Operation operation_of(match_op_t op) {
  if (!match_op_valid(op)) throw InputError("there is no operation " + std::to_string(op));
  return Operation(op - MATCH_ALLOCATE);
}

JobId job_of(uint64_t jobid) { return JobId{static_cast<std::int64_t>(jobid)}; }

int result_of(const Answer& answer) {
  return answer.fits() ? 0 : fail(answer.verdict == Verdict::unsatisfiable ? ENODEV : EBUSY);
}

// A caller who is told of a failure would never cancel the job, so it must not stay booked.
template <class Char>
void give_set(Engine& engine, const Answer& answer, Char** result, std::string_view set) try {
  give_text(result, set);
} catch (const std::bad_alloc&) {
  if (answer.booked()) engine.cancel(answer.job);
  throw;
}

struct Outs {
  uint64_t* jobid;
  bool* reserved;
  char** set;
  int64_t* at;
  double* seconds;
};

int match(Engine& engine, match_op_t op, const char* jobspec, std::optional<JobId> own_id,
          Outs outs) {
  std::string set;
  const Answer answer = engine.match(operation_of(op), required(jobspec, "jobspec"),
                                     outs.set ? &set : nullptr, own_id);
  give(outs.reserved, answer.verdict == Verdict::reserved);
  give(outs.at, seconds_of(answer.start));
  give(outs.seconds, answer.seconds);
  if (answer.fits()) {
    give_set(engine, answer, outs.set, set);
    give(outs.jobid, answer.verdict == Verdict::matched ? UINT64_MAX : number_of(answer.job));
  }
  return result_of(answer);
}

template <class Cancel>
void forgiving(bool noent_ok, Cancel cancel) try {
  cancel();
} catch (const NoSuchJob&) {
  if (!noent_ok) throw;
}

}  // namespace

bool match_op_valid(match_op_t op) { return op >= MATCH_ALLOCATE && op < END_MATCH_OP_T; }

const char* match_op_to_string(match_op_t op) {
  return match_op_valid(op) ? rules_of(operation_of(op)).name.data() : nullptr;
}

match_op_t match_op_from_string(const char* text) {
  const auto operation = text ? find_operation(text) : std::nullopt;
  return operation ? match_op_t(MATCH_ALLOCATE + index_of(*operation)) : MATCH_UNKNOWN;
}

int reapi_cli_match(reapi_cli_ctx_t* ctx, match_op_t op, const char* jobspec, uint64_t* jobid,
                    bool* reserved, char** R, int64_t* at, double* ov) {
  return with_engine(ctx, __func__, [&](Engine& engine) {
    return match(engine, op, jobspec, std::nullopt, {jobid, reserved, R, at, ov});
  });
}

int reapi_cli_match_with_jobid(reapi_cli_ctx_t* ctx, match_op_t op, const char* jobspec,
                               uint64_t jobid, bool* reserved, char** R, int64_t* at, double* ov) {
  return with_engine(ctx, __func__, [&](Engine& engine) {
    return match(engine, op, jobspec, job_of(jobid), {nullptr, reserved, R, at, ov});
  });
}

int reapi_cli_match_allocate(reapi_cli_ctx_t* ctx, bool orelse_reserve, const char* jobspec,
                             uint64_t* jobid, bool* reserved, char** R, int64_t* at, double* ov) {
  const match_op_t op = orelse_reserve ? MATCH_ALLOCATE_ORELSE_RESERVE : MATCH_ALLOCATE;
  return reapi_cli_match(ctx, op, jobspec, jobid, reserved, R, at, ov);
}

int reapi_cli_match_satisfy(reapi_cli_ctx_t* ctx, const char* jobspec, bool* sat, double* ov) {
  const int result =
      reapi_cli_match(ctx, MATCH_SATISFIABILITY, jobspec, nullptr, nullptr, nullptr, nullptr, ov);
  give(sat, result == 0);
  return result;
}

int reapi_cli_update_allocate(reapi_cli_ctx_t* ctx, uint64_t jobid, const char* R, int64_t* at,
                              double* ov, const char** R_out) {
  return with_engine(ctx, __func__, [&](Engine& engine) {
    const Source given = required(R, "R");
    const SetReader& reader = set_reader_for(given, engine.options().load_format);
    std::string set;
    const Answer answer =
        engine.update(job_of(jobid), reader, given, std::nullopt, R_out ? &set : nullptr);
    give_set(engine, answer, R_out, set);
    give(at, seconds_of(answer.start));
    give(ov, answer.seconds);
  });
}

int reapi_cli_cancel(reapi_cli_ctx_t* ctx, uint64_t jobid, bool noent_ok) {
  return with_engine(ctx, __func__, [&](Engine& engine) {
    forgiving(noent_ok, [&] { engine.cancel(job_of(jobid)); });
  });
}

int reapi_cli_partial_cancel(reapi_cli_ctx_t* ctx, uint64_t jobid, const char* R, bool noent_ok,
                             bool* full_removal) {
  give(full_removal, false);
  return with_engine(ctx, __func__, [&](Engine& engine) {
    const Source given = required(R, "R");
    const SetReader& reader = set_reader_for(given, engine.options().load_format);
    forgiving(noent_ok,
              [&] { give(full_removal, engine.cancel_part(job_of(jobid), reader, given)); });
  });
}

int reapi_cli_info(reapi_cli_ctx_t* ctx, uint64_t jobid, char** mode, bool* reserved, int64_t* at,
                   double* ov) {
  return with_engine(ctx, __func__, [&](const Engine& engine) {
    const JobRecord& record = engine.job(job_of(jobid));
    give_text(mode, name_of(record.state));
    give(reserved, record.state == JobState::reserved);
    give(at, seconds_of(record.start));
    give(ov, record.match_seconds);
  });
}
