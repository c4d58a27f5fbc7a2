// The ways to backfill (--backfill), in one table.
#include "match/schedule/backfill/queue.hpp"

#include "match/schedule/backfill/conservative.hpp"
#include "match/schedule/backfill/easy.hpp"
#include "match/schedule/backfill/greedy.hpp"

namespace canopy {
namespace {

template <class Kind, auto... choices>
std::unique_ptr<Queue> make(QueueBackend& backend, Precedence precedence, std::size_t /*depth*/) {
  return std::make_unique<Kind>(backend, precedence, choices...);
}

std::unique_ptr<Queue> make_conservative(QueueBackend& backend, Precedence precedence,
                                         std::size_t depth) {
  return std::make_unique<Conservative>(backend, precedence, depth);
}

constexpr Backfill table[] = {
    {"none", "the head of the queue blocks all behind it", false, make<Easy, false>},
    {"easy", "a job may pass the head if it does not delay it", true, make<Easy, true>},
    {"conservative", "a job may pass others if it delays none", true, make_conservative},
    {"greedy", "every job that fits starts, and nothing is reserved", false, make<Greedy>},
};

}  // namespace

std::span<const Backfill> backfills() { return table; }

}  // namespace canopy
