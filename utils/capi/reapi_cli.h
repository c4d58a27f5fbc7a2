/* Canopy's C interface, which has the names and types of Fluxion's.
 *
 * Machines, jobspecs and sets are passed as text. A function that returns int gives 0, or -1 with
 * errno set. Bad input changes nothing.
 *
 *   EBUSY   no match               ENOENT  no such job      EPROTO  the machine cannot be loaded
 *   ENODEV  unsatisfiable          EEXIST  the id is live   ENOMEM  out of memory
 *   EINVAL  any other bad input; reapi_cli_get_err_msg() says what
 *
 * Returned strings are the caller's to free(). A pointer for a result that is not wanted may be
 * NULL. Contexts share no state, so threads need no lock as long as each uses its own.
 */
#ifndef CANOPY_REAPI_CLI_H
#define CANOPY_REAPI_CLI_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h> /* free(), which bindings expect from this header */

#ifdef __cplusplus
extern "C" {
#endif

typedef struct reapi_cli_ctx reapi_cli_ctx_t;

typedef enum match_op_t {
  MATCH_UNKNOWN,
  MATCH_ALLOCATE,
  MATCH_ALLOCATE_W_SATISFIABILITY,
  MATCH_ALLOCATE_ORELSE_RESERVE,
  MATCH_SATISFIABILITY,
  MATCH_WITHOUT_ALLOCATING,
  MATCH_WITHOUT_ALLOCATING_FUTURE,
  END_MATCH_OP_T
} match_op_t;

typedef enum resource_status_t { RESOURCE_UP, RESOURCE_DOWN } resource_status_t;

/* The shell's word for an operation, or NULL. It is a constant, not to be freed. */
const char* match_op_to_string(match_op_t op);
/* MATCH_UNKNOWN for any other text. */
match_op_t match_op_from_string(const char* text);
bool match_op_valid(match_op_t op);

/* Contexts */

reapi_cli_ctx_t* reapi_cli_new(void);
/* Takes NULL too, and leaves errno alone. */
void reapi_cli_destroy(reapi_cli_ctx_t* ctx);
/* Loads a machine, in place of any earlier one and its jobs. `options` is a JSON object. */
int reapi_cli_initialize(reapi_cli_ctx_t* ctx, const char* rgraph, const char* options);
/* An independent copy with the same machine, jobs and policy state, or NULL. */
reapi_cli_ctx_t* reapi_cli_clone(reapi_cli_ctx_t* ctx);
/* The messages since the last clear, one a line. */
const char* reapi_cli_get_err_msg(reapi_cli_ctx_t* ctx);
void reapi_cli_clear_err_msg(reapi_cli_ctx_t* ctx);
/* Vertices, edges, jobs ever booked, and the seconds that loading and matching took. */
int reapi_cli_stat(reapi_cli_ctx_t* ctx, int64_t* V, int64_t* E, int64_t* J, double* load,
                   double* min, double* max, double* avg);

/* Jobs. `R` is the set in the context's format, `at` the start time and `ov` the seconds spent. */

/* `*jobid` is UINT64_MAX for the two MATCH_WITHOUT_ALLOCATING operations. */
int reapi_cli_match(reapi_cli_ctx_t* ctx, match_op_t op, const char* jobspec, uint64_t* jobid,
                    bool* reserved, char** R, int64_t* at, double* ov);
int reapi_cli_match_with_jobid(reapi_cli_ctx_t* ctx, match_op_t op, const char* jobspec,
                               uint64_t jobid, bool* reserved, char** R, int64_t* at, double* ov);
int reapi_cli_match_allocate(reapi_cli_ctx_t* ctx, bool orelse_reserve, const char* jobspec,
                             uint64_t* jobid, bool* reserved, char** R, int64_t* at, double* ov);
/* An unsatisfiable request gives -1 with ENODEV. */
int reapi_cli_match_satisfy(reapi_cli_ctx_t* ctx, const char* jobspec, bool* sat, double* ov);
/* Books a given set, at the times that it states. */
int reapi_cli_update_allocate(reapi_cli_ctx_t* ctx, uint64_t jobid, const char* R, int64_t* at,
                              double* ov, const char** R_out);
/* With `noent_ok`, a job that is not live is no failure. */
int reapi_cli_cancel(reapi_cli_ctx_t* ctx, uint64_t jobid, bool noent_ok);
/* Frees part of an allocation. `*full_removal` says that nothing is left. */
int reapi_cli_partial_cancel(reapi_cli_ctx_t* ctx, uint64_t jobid, const char* R, bool noent_ok,
                             bool* full_removal);
/* `*mode` is "ALLOCATED", "RESERVED" or "CANCELED". */
int reapi_cli_info(reapi_cli_ctx_t* ctx, uint64_t jobid, char** mode, bool* reserved, int64_t* at,
                   double* ov);

/* The machine */

/* `*R` is one JSON value, or NULL if nothing is found. A NULL format means the context's. */
int reapi_cli_find(reapi_cli_ctx_t* ctx, const char* criteria, const char* format, char** R);
/* Takes JGF that includes the vertices from the root down to the new ones. */
int reapi_cli_add_subgraph(reapi_cli_ctx_t* ctx, const char* R_subgraph);
int reapi_cli_remove_subgraph(reapi_cli_ctx_t* ctx, const char* subgraph_path);
int reapi_cli_set_status(reapi_cli_ctx_t* ctx, const char* resource_path, resource_status_t status);
int reapi_cli_get_status(reapi_cli_ctx_t* ctx, const char* resource_path,
                         resource_status_t* status);
/* `ranks` is an idset or "all". Ranks that the machine lacks are skipped. */
int reapi_cli_set_rank_status(reapi_cli_ctx_t* ctx, const char* ranks, resource_status_t status);
int reapi_cli_get_rank_status(reapi_cli_ctx_t* ctx, const char* rank, resource_status_t* status);

#ifdef __cplusplus
}
#endif

#endif
