#include "utils/kube/service.hpp"

#include <fmt/core.h>

#include <csignal>
#include <thread>

#include "resource/limits.hpp"
#include "resource/text/file.hpp"
#include "utils/kube/api/lease.hpp"
#include "utils/kube/api/log.hpp"
#include "utils/kube/host.hpp"

namespace canopy::kube {
namespace {

using namespace std::chrono_literals;

volatile std::sig_atomic_t must_stop = 0;
constexpr Delay longest_wait = 100ms;

// One spell as the leader. It begins with fresh lists, which show all that the last leader did.
class Term {
 public:
  Term(const Options& options, Client& client, Tallies& tallies)
      : outbox_(client, options.is_dry_run), host_(options, outbox_, tallies) {
    for (Informer::Subject& subject : host_.subjects())
      informers_.emplace_back(client, std::move(subject));
  }

  bool is_current() const { return std::ranges::all_of(informers_, &Informer::is_current); }
  std::size_t load(Urgency urgency) const { return outbox_.load(urgency); }

  // Nothing is decided or written from a view that may be stale. Returns whether work is left.
  bool tick(bool decides) {
    for (Informer& informer : informers_) informer.tick();
    if (!is_current()) return false;
    host_.catch_up();
    const bool has_work = decides && host_.schedule();
    outbox_.tick();
    return has_work;
  }

 private:
  Outbox outbox_;
  Host host_;
  std::list<Informer> informers_;
};

Kubeconfig config_for(const Options& options) {
  if (options.kubeconfig.empty()) return in_cluster_config();
  const std::string text = read_file(options.kubeconfig, limits::yaml_bytes);
  return read_kubeconfig({options.kubeconfig, text}, options.context);
}

class Service {
 public:
  explicit Service(const Options& options) : options_(options), client_(config_for(options)) {
    if (!options.metrics_address.empty()) metrics_.emplace(options.metrics_address);
    if (options.elects_leader && !options.is_dry_run)
      lease_.emplace(client_, options.lease_namespace, options.scheduler_name);
  }

  void run() {
    while (must_stop == 0) step(true);
    // A gang that is left half bound is finished by the next leader, but later.
    const auto binds = [&] { return term_ && term_->load(Urgency::binding) > 0; };
    for (const auto deadline = Clock::now() + 5s; binds() && Clock::now() < deadline;) step(false);
    // Bindings that may yet land would come as a surprise to a leader that took over at once.
    if (lease_ && !binds()) {
      term_.reset();
      lease_->release();
      for (const auto deadline = Clock::now() + 3s;
           !lease_->is_released() && Clock::now() < deadline;)
        step(false);
    }
    log("stopped");
  }

 private:
  bool leads() const { return !lease_ || lease_->is_held(); }

  void step(bool decides) {
    if (lease_) lease_->tick();
    if (decides && !term_ && leads()) term_.emplace(options_, client_, tallies_);
    if (!term_ || !term_->tick(decides)) wait();
    // This comes last before anything is sent, since the process may have been suspended.
    if (term_ && !leads()) {
      term_.reset();
      tallies_.nodes = tallies_.waiting_pods = 0;
      log("the lease is lost; standing by");
    }
    client_.perform();
    publish();
  }

  // While the server has many writes to answer, it costs far less to take the replies in batches.
  void wait() {
    constexpr std::size_t many = 100;
    const auto has_many = [&](Urgency urgency) { return term_->load(urgency) > many; };
    if (term_ && term_->is_current() &&
        (has_many(Urgency::binding) || has_many(Urgency::status) || has_many(Urgency::event)))
      std::this_thread::sleep_for(4ms);
    else
      client_.wait(longest_wait);
  }

  void publish() {
    const bool schedules = term_ && term_->is_current();
    if (std::exchange(has_scheduled_, schedules) != schedules && schedules)
      log(fmt::format("scheduling the pods of {}{}", quote(options_.scheduler_name),
                      options_.is_dry_run ? ", in a dry run" : ""));
    if (!metrics_) return;
    tallies_.leads = term_.has_value();
    tallies_.is_ready = schedules || (!term_ && lease_->is_in_sight());
    tallies_.replies = client_.replies_by_status();
    metrics_->publish(tallies_);
  }

  const Options& options_;
  Client client_;
  Tallies tallies_;
  std::optional<MetricsServer> metrics_;
  std::optional<Lease> lease_;
  std::optional<Term> term_;
  bool has_scheduled_ = false;
};

}  // namespace

void serve(const Options& options) {
  Service service(options);
  for (const int signal : {SIGTERM, SIGINT})
    std::signal(signal, [](int /*signal*/) { must_stop = 1; });
  service.run();
}

}  // namespace canopy::kube
