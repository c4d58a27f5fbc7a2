/* Allocates two cores through the C interface, and prints the job's id and resources. */
#include <inttypes.h>
#include <stdio.h>

/* As a binding for Fluxion includes it, and with no <stdlib.h> of its own. */
#include "resource/reapi/bindings/c/reapi_cli.h"

int main(void) {
  const char* machine = "{version: 1, machine: {type: node, with: [{type: core, count: 2}]}}";
  const char* options = "{\"load_format\": \"yaml\", \"match_format\": \"rlite\"}";
  const char* jobspec =
      "{version: 1, tasks: [], attributes: {}, resources:"
      " [{type: slot, count: 2, label: task, with: [{type: core, count: 1}]}]}";

  reapi_cli_ctx_t* ctx = reapi_cli_new();
  uint64_t job;
  char* set;
  if (reapi_cli_initialize(ctx, machine, options) != 0 ||
      reapi_cli_match_allocate(ctx, false, jobspec, &job, NULL, &set, NULL, NULL) != 0) {
    fputs(reapi_cli_get_err_msg(ctx), stderr);
    return EXIT_FAILURE;
  }
  printf("job %" PRIu64 ": %s", job, set);
  free(set);
  reapi_cli_destroy(ctx);
  return EXIT_SUCCESS;
}
