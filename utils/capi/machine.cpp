// The C functions that search and change the machine.
#include "resource/text/quote.hpp"
#include "utils/capi/boundary.hpp"
#include "utils/lookup.hpp"

using namespace canopy;
using namespace canopy::capi;

namespace {

Status status_of(resource_status_t status) {
  if (status != RESOURCE_UP && status != RESOURCE_DOWN)
    throw InputError("there is no status " + std::to_string(status));
  return status == RESOURCE_UP ? Status::up : Status::down;
}

void give_status(resource_status_t* result, const Engine& engine, VertexId vertex) {
  give(result, engine.graph().status(vertex) == Status::up ? RESOURCE_UP : RESOURCE_DOWN);
}

std::vector<VertexId> vertices_named(const Engine& engine, const char* path) {
  return vertices_at(engine.graph(), required(path, "resource_path").text);
}

}  // namespace

int reapi_cli_find(reapi_cli_ctx_t* ctx, const char* criteria, const char* format, char** R) {
  give(R, nullptr);
  return with_engine(ctx, __func__, [&](const Engine& engine) {
    const Writer& writer = writer_named(format ? format : engine.options().match_format);
    const std::string json = engine.find_as_json(required(criteria, "criteria").text, writer);
    if (!json.empty()) give_text(R, json);
  });
}

int reapi_cli_add_subgraph(reapi_cli_ctx_t* ctx, const char* R_subgraph) {
  return with_engine(ctx, __func__,
                     [&](Engine& engine) { engine.attach(required(R_subgraph, "R_subgraph")); });
}

int reapi_cli_remove_subgraph(reapi_cli_ctx_t* ctx, const char* subgraph_path) {
  return with_engine(ctx, __func__, [&](Engine& engine) {
    engine.remove_path(required(subgraph_path, "subgraph_path").text);
  });
}

int reapi_cli_set_status(reapi_cli_ctx_t* ctx, const char* resource_path,
                         resource_status_t status) {
  return with_engine(ctx, __func__, [&](Engine& engine) {
    engine.set_status(vertices_named(engine, resource_path), status_of(status));
  });
}

int reapi_cli_get_status(reapi_cli_ctx_t* ctx, const char* resource_path,
                         resource_status_t* status) {
  return with_engine(ctx, __func__, [&](const Engine& engine) {
    give_status(status, engine, vertices_named(engine, resource_path).front());
  });
}

int reapi_cli_set_rank_status(reapi_cli_ctx_t* ctx, const char* ranks, resource_status_t status) {
  return with_engine(ctx, __func__, [&](Engine& engine) {
    const std::string_view text = required(ranks, "ranks").text;
    const Idset ids = text == "all" ? Idset(std::vector<IdRange>{{0, INT64_MAX}}) : Idset(text);
    engine.set_status(tops_of_ranks(engine.ledger(), ids), status_of(status));
  });
}

int reapi_cli_get_rank_status(reapi_cli_ctx_t* ctx, const char* rank, resource_status_t* status) {
  return with_engine(ctx, __func__, [&](const Engine& engine) {
    const Idset ids(required(rank, "rank").text);
    if (ids.size() != 1) throw InputError("expected one rank, got " + quote(rank));
    give_status(status, engine, nodes_of_ranks(engine.ledger(), ids).front());
  });
}
