#include <gmock/gmock.h>

#include <future>

#include "t/utils/samples.hpp"
#include "utils/capi/reapi_cli.h"

namespace canopy {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

using Context = std::unique_ptr<reapi_cli_ctx_t, void (*)(reapi_cli_ctx_t*)>;

Context owned(reapi_cli_ctx_t* context) { return {context, reapi_cli_destroy}; }

Context two_nodes(const std::string& more_options = "") {
  Context context = owned(reapi_cli_new());
  const std::string options = R"({"load_format": "rv1exec", "unknown": 1)" + more_options + "}";
  EXPECT_EQ(reapi_cli_initialize(context.get(), samples::two_nodes.c_str(), options.c_str()), 0);
  return context;
}

std::string taken(const char* text) {
  std::string copy = text ? text : "(null)";
  std::free(const_cast<char*>(text));
  return copy;
}

int errno_of(int result) { return result == -1 ? errno : result; }

struct Match {
  int error;
  uint64_t job = 0;
  bool reserved = false;
  std::string set;
  int64_t at = -1;
};

Match match(const Context& context, const std::string& jobspec, match_op_t op = MATCH_ALLOCATE) {
  Match result{};
  char* set = nullptr;
  result.error = errno_of(reapi_cli_match(context.get(), op, jobspec.c_str(), &result.job,
                                          &result.reserved, &set, &result.at, nullptr));
  result.set = taken(set);
  return result;
}

std::string mode_of(const Context& context, uint64_t job) {
  char* mode = nullptr;
  reapi_cli_info(context.get(), job, &mode, nullptr, nullptr, nullptr);
  return taken(mode);
}

class CInterface : public testing::Test {
 protected:
  Context context = two_nodes();
  reapi_cli_ctx_t* ctx = context.get();
};

TEST_F(CInterface, AllocatesAndThenReservesInJgf) {
  const Match first = match(context, samples::cores(4));
  Match second{};
  reapi_cli_match_allocate(ctx, true, samples::cores(1).c_str(), &second.job, &second.reserved,
                           nullptr, &second.at, nullptr);

  EXPECT_THAT(first.set, AllOf(StartsWith(R"({"graph": )"), EndsWith("}\n")));
  EXPECT_EQ(std::tuple(first.job, first.reserved, first.at), std::tuple(1U, false, 0));
  EXPECT_EQ(std::tuple(second.job, second.reserved, second.at), std::tuple(2U, true, 100));
  EXPECT_EQ(mode_of(context, 2), "RESERVED");
}

TEST_F(CInterface, TellsBusyFromUnsatisfiableFromInvalid) {
  EXPECT_EQ(match(context, samples::cores(5)).error, EBUSY);
  EXPECT_EQ(match(context, samples::cores(5), MATCH_ALLOCATE_W_SATISFIABILITY).error, ENODEV);
  EXPECT_EQ(match(context, samples::cores(0)).error, EINVAL);
  EXPECT_EQ(match(context, samples::cores(1), END_MATCH_OP_T).error, EINVAL);
  EXPECT_EQ(match(context, samples::cores(5)).set, "(null)");
}

TEST_F(CInterface, GivesNoIdToAMatchThatDoesNotBook) {
  EXPECT_EQ(match(context, samples::cores(4), MATCH_WITHOUT_ALLOCATING).job, UINT64_MAX);
  EXPECT_EQ(match(context, samples::cores(4)).job, 1U);
}

TEST_F(CInterface, FailsForAnUnsatisfiableRequest) {
  bool fits = false;

  EXPECT_EQ(reapi_cli_match_satisfy(ctx, samples::cores(4).c_str(), &fits, nullptr), 0);
  EXPECT_TRUE(fits);
  EXPECT_EQ(errno_of(reapi_cli_match_satisfy(ctx, samples::cores(5).c_str(), &fits, nullptr)),
            ENODEV);
  EXPECT_FALSE(fits);
}

TEST_F(CInterface, BooksUnderAnyIdOfTheCallersThatIsNotLive) {
  const uint64_t id = UINT64_MAX - 1;
  const auto book = [&] {
    return errno_of(reapi_cli_match_with_jobid(ctx, MATCH_ALLOCATE, samples::cores(1).c_str(), id,
                                               nullptr, nullptr, nullptr, nullptr));
  };

  EXPECT_EQ(book(), 0);
  EXPECT_EQ(book(), EEXIST);
  EXPECT_EQ(match(context, samples::cores(1)).job, 2U);
  EXPECT_EQ(mode_of(context, id), "ALLOCATED");
}

TEST_F(CInterface, UpdateTakesItsTimesFromRAndLeavesTheCounter) {
  const std::string later = samples::r_of("0", "0-1", 500, 600);
  int64_t at = 0;
  const char* set = nullptr;

  EXPECT_EQ(reapi_cli_update_allocate(ctx, 7, later.c_str(), &at, nullptr, &set), 0);
  EXPECT_THAT(taken(set), HasSubstr("/cluster0/node0/core1"));
  EXPECT_EQ(at, 500);
  EXPECT_EQ(mode_of(context, 7), "ALLOCATED");
  EXPECT_EQ(errno_of(reapi_cli_update_allocate(ctx, 7, later.c_str(), &at, nullptr, &set)), EEXIST);
  EXPECT_EQ(match(context, samples::cores(1)).job, 1U);
}

TEST_F(CInterface, RestoresAJobFromTheRThatItPrinted) {
  const std::string rv1 = R"(, "match_format": "rv1")";
  const std::string printed = match(two_nodes(rv1), samples::cores(3)).set;
  const char* set = nullptr;

  reapi_cli_update_allocate(two_nodes(rv1).get(), 1, printed.c_str(), nullptr, nullptr, &set);

  EXPECT_EQ(taken(set), printed);
}

TEST_F(CInterface, CancelForgivesAMissingJobOnlyIfAsked) {
  match(context, samples::cores(1));

  EXPECT_EQ(reapi_cli_cancel(ctx, 1, false), 0);
  EXPECT_EQ(mode_of(context, 1), "CANCELED");
  EXPECT_EQ(errno_of(reapi_cli_cancel(ctx, 1, false)), ENOENT);
  EXPECT_EQ(reapi_cli_cancel(ctx, 1, true), 0);
}

TEST_F(CInterface, PartialCancelSaysWhenNothingIsLeftAndDoesNotFindAReservation) {
  match(context, samples::cores(4));
  match(context, samples::cores(4), MATCH_ALLOCATE_ORELSE_RESERVE);
  const auto free_rank = [&](uint64_t job, std::string_view rank) {
    bool all = false;
    const int result = reapi_cli_partial_cancel(ctx, job, samples::r_of(rank).c_str(), false, &all);
    return std::pair(errno_of(result), all);
  };

  EXPECT_EQ(free_rank(1, "0"), std::pair(0, false));
  EXPECT_EQ(free_rank(1, "1"), std::pair(0, true));
  EXPECT_EQ(free_rank(2, "0"), std::pair(ENOENT, false));
}

TEST_F(CInterface, FindGivesCompactJsonOrNull) {
  const auto find = [&](const char* criteria, const char* format) {
    char* found = nullptr;
    const int error = errno_of(reapi_cli_find(ctx, criteria, format, &found));
    return error == EINVAL ? "(invalid)" : taken(found);
  };

  EXPECT_THAT(find("names=node1", nullptr), StartsWith(R"({"graph":{"nodes":[)"));
  EXPECT_EQ(find("names=cluster0", "simple"), R"("      ---cluster0[1:x]\n")");
  EXPECT_EQ(find("status=down", nullptr), "(null)");
  EXPECT_EQ(find("status=up", "xml"), "(invalid)");
  EXPECT_EQ(find("(", nullptr), "(invalid)");
}

TEST_F(CInterface, GrowsAndShrinksTheMachine) {
  match(context, samples::cores(1));
  const auto counts = [&] {
    int64_t vertices = 0, edges = 0, jobs = 0;
    reapi_cli_stat(ctx, &vertices, &edges, &jobs, nullptr, nullptr, nullptr, nullptr);
    return std::vector{vertices, edges, jobs};
  };

  EXPECT_EQ(reapi_cli_add_subgraph(ctx, samples::third_node), 0);
  EXPECT_THAT(counts(), testing::ElementsAre(9, 8, 1));
  EXPECT_EQ(reapi_cli_remove_subgraph(ctx, "/cluster0/node0"), 0);
  EXPECT_THAT(counts(), testing::ElementsAre(6, 5, 1));
}

TEST_F(CInterface, MarksOnlyTheTopOfARankAndSkipsUnknownRanks) {
  resource_status_t node = RESOURCE_UP, core = RESOURCE_DOWN;

  EXPECT_EQ(reapi_cli_set_rank_status(ctx, "1-99", RESOURCE_DOWN), 0);
  reapi_cli_get_rank_status(ctx, "1", &node);
  reapi_cli_get_status(ctx, "/cluster0/node1/core0", &core);

  EXPECT_EQ(node, RESOURCE_DOWN);
  EXPECT_EQ(core, RESOURCE_UP);
  EXPECT_EQ(errno_of(reapi_cli_get_rank_status(ctx, "0-1", &node)), EINVAL);
  EXPECT_EQ(errno_of(reapi_cli_get_rank_status(ctx, "2", &node)), EINVAL);
}

TEST_F(CInterface, OpensEveryRankForAll) {
  reapi_cli_set_status(ctx, "/cluster0/node0", RESOURCE_DOWN);
  ASSERT_EQ(match(context, samples::cores(4)).error, EBUSY);

  reapi_cli_set_rank_status(ctx, "all", RESOURCE_UP);

  EXPECT_EQ(match(context, samples::cores(4)).error, 0);
}

TEST_F(CInterface, RefusesNullAndEmptyContextsAndNullText) {
  EXPECT_EQ(match(owned(nullptr), samples::cores(1)).error, EINVAL);
  EXPECT_EQ(match(owned(reapi_cli_new()), samples::cores(1)).error, EINVAL);
  EXPECT_EQ(errno_of(reapi_cli_add_subgraph(ctx, nullptr)), EINVAL);
  EXPECT_EQ(errno_of(reapi_cli_initialize(ctx, nullptr, "{}")), EINVAL);
  EXPECT_EQ(reapi_cli_clone(nullptr), nullptr);
}

TEST_F(CInterface, KeepsItsMachineIfAnotherCannotBeLoaded) {
  match(context, samples::cores(1));

  for (const char* options : {"{}", "[]", "{", R"({"load_format": "yaml", "matcher_name": "PA"})"})
    EXPECT_EQ(errno_of(reapi_cli_initialize(ctx, samples::racks, options)), EPROTO) << options;

  EXPECT_EQ(mode_of(context, 1), "ALLOCATED");
}

TEST_F(CInterface, KeepsMessagesByContextUntilTheyAreCleared) {
  const Context other = two_nodes();
  reapi_cli_cancel(ctx, 9, false);

  EXPECT_EQ(taken(reapi_cli_get_err_msg(ctx)), "reapi_cli_cancel: ERROR: there is no job 9\n");
  EXPECT_EQ(taken(reapi_cli_get_err_msg(other.get())), "");
  reapi_cli_clear_err_msg(ctx);
  EXPECT_EQ(taken(reapi_cli_get_err_msg(ctx)), "");
}

TEST_F(CInterface, ACloneAnswersAlikeAndOutlivesItsOriginal) {
  match(context, samples::cores(1));
  const Context clone = owned(reapi_cli_clone(ctx));
  const Match original = match(context, samples::cores(1));
  reapi_cli_cancel(ctx, 1, false);
  context.reset();

  const Match copied = match(clone, samples::cores(1));

  EXPECT_EQ(std::tie(copied.job, copied.set), std::tie(original.job, original.set));
  EXPECT_EQ(mode_of(clone, 1), "ALLOCATED");
}

TEST_F(CInterface, ThreadsWithTheirOwnContextsDoNotDisturbEachOther) {
  const auto churn = [](Context own) {
    std::string sets;
    for (int i = 0; i < 2000; ++i) {
      const Match job = match(own, samples::cores(1 + i % 4));
      sets += job.set;
      reapi_cli_cancel(own.get(), job.job, false);
    }
    return sets;
  };

  auto first = std::async(std::launch::async, churn, owned(reapi_cli_clone(ctx)));
  auto second = std::async(std::launch::async, churn, owned(reapi_cli_clone(ctx)));
  const std::vector together{first.get(), second.get()};

  EXPECT_TRUE(together == std::vector(2, churn(two_nodes())));
}

TEST(MatchOp, HasTheShellsWords) {
  EXPECT_STREQ(match_op_to_string(MATCH_ALLOCATE_W_SATISFIABILITY), "allocate_with_satisfiability");
  EXPECT_STREQ(match_op_to_string(MATCH_SATISFIABILITY), "satisfiability");
  EXPECT_EQ(match_op_from_string("without_allocating_future"), MATCH_WITHOUT_ALLOCATING_FUTURE);
  EXPECT_EQ(match_op_from_string("alloc"), MATCH_UNKNOWN);
  EXPECT_EQ(match_op_to_string(MATCH_UNKNOWN), nullptr);
  EXPECT_FALSE(match_op_valid(END_MATCH_OP_T));
}

}  // namespace
}  // namespace canopy
