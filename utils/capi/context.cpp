// The C functions that make, load, copy and describe a context.
#include "resource/text/document.hpp"
#include "utils/capi/boundary.hpp"

using namespace canopy;
using namespace canopy::capi;

namespace {

constexpr std::pair<std::string_view, std::string EngineOptions::*> option_keys[] = {
    {"load_format", &EngineOptions::load_format},
    {"load_allowlist", &EngineOptions::load_allowlist},
    {"matcher_name", &EngineOptions::subsystems},
    {"matcher_policy", &EngineOptions::policy},
    {"traverser_policy", &EngineOptions::traverser},
    {"match_format", &EngineOptions::match_format},
    {"prune_filters", &EngineOptions::prune_filters},
};

EngineOptions read_options(Source json) {
  EngineOptions options{.match_format = "jgf"};
  const Document document = read_json(json);
  for (const auto& [key, field] : option_keys)
    if (const Value* value = document.root().find(key)) options.*field = value->text();
  return options;
}

}  // namespace

reapi_cli_ctx_t* reapi_cli_new() {
  auto* context = new (std::nothrow) reapi_cli_ctx;
  if (!context) fail(ENOMEM);
  return context;
}

void reapi_cli_destroy(reapi_cli_ctx_t* ctx) {
  const int kept = errno;
  delete ctx;
  errno = kept;
}

int reapi_cli_initialize(reapi_cli_ctx_t* ctx, const char* rgraph, const char* options) {
  if (!ctx) return fail(EINVAL);
  try {
    ctx->engine =
        Engine::from_text(required(rgraph, "rgraph"), read_options(required(options, "options")));
    return 0;
  } catch (...) {
    return fail_with_exception(*ctx, __func__, rgraph && options ? EPROTO : EINVAL);
  }
}

reapi_cli_ctx_t* reapi_cli_clone(reapi_cli_ctx_t* ctx) {
  reapi_cli_ctx_t* copy = nullptr;
  with_engine(ctx, __func__, [&](const Engine& engine) { copy = new reapi_cli_ctx{engine}; });
  return copy;
}

const char* reapi_cli_get_err_msg(reapi_cli_ctx_t* ctx) try {
  return c_string(ctx ? std::string_view(ctx->messages) : "");
} catch (const std::bad_alloc&) {
  fail(ENOMEM);
  return nullptr;
}

void reapi_cli_clear_err_msg(reapi_cli_ctx_t* ctx) {
  if (ctx) ctx->messages.clear();
}

int reapi_cli_stat(reapi_cli_ctx_t* ctx, int64_t* V, int64_t* E, int64_t* J, double* load,
                   double* min, double* max, double* avg) {
  return with_engine(ctx, __func__, [&](const Engine& engine) {
    const MatchTimes times = engine.jobs().match_times();
    give(V, engine.graph().vertex_count());
    give(E, engine.graph().edge_count());
    give(J, engine.jobs().all().size());
    give(load, engine.load_seconds());
    give(min, times.least);
    give(max, times.most);
    give(avg, times.mean);
  });
}
