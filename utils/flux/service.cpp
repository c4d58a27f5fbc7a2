#include "utils/flux/service.hpp"

#include <fmt/core.h>

#include <deque>

#include "graphs/rv1/document.hpp"
#include "resource/text/json_cut.hpp"
#include "resource/text/quote.hpp"
#include "utils/flux/host.hpp"
#include "utils/flux/kvs.hpp"
#include "utils/flux/payload.hpp"

namespace canopy::flux {
namespace {

// The states that a module reports (Flux RFC 5).
enum class ModuleStatus : std::uint8_t { running = 1, finalizing, exited };

std::string status_payload(ModuleStatus status, int errnum = 0) {
  return payload_with([&](JsonWriter& json) {
    json.key("status").integer(std::int64_t(status));
    if (status == ModuleStatus::exited) json.key("errnum").integer(errnum);
  });
}

// Each step of the start sends a request, whose response takes the next step.
class Service {
 public:
  // A client has no name.
  Service(Broker& broker, Invocation invocation, std::string module_name)
      : broker_(broker), invocation_(std::move(invocation)), module_name_(std::move(module_name)) {}

  void run() {
    broker_.ask("config.get", "{}", [this](const Message& response) { configure(response); });
    for (Delay delay = Delay::max(); !has_stopped_;) {
      for (Message& request : broker_.exchange(delay)) admit(std::move(request));
      if (!host_ || steps_awaited_ > 0) continue;
      for (; !requests_.empty(); requests_.pop_front()) serve(requests_.front());
      delay = host_->schedule();
    }
  }

 private:
  void configure(const Message& response) {
    require_success(response);
    options_ = options_from(invocation_, read_json(source_of(response)).root());
    offer("sched", [this] { offer("feasibility", [this] { acquire_resources(); }); });
  }

  void offer(const std::string& service, const std::function<void()>& next) {
    // The broker has given a module the service of its own name.
    if (service == module_name_) return next();
    const auto write_request = [&](JsonWriter& json) { json.key("service").string(service); };
    broker_.ask("service.add", payload_with(write_request), [=](const Message& response) {
      if (response.errnum == EEXIST)
        throw InputError(fmt::format(
            "the service {} is taken; first remove the other scheduler (see `flux module list`)",
            quote(service)));
      require_success(response);
      next();
    });
  }

  // The resources may be long in coming, and `flux module load` should not wait for them.
  void acquire_resources() {
    if (!module_name_.empty()) broker_.tell("module.status", status_payload(ModuleStatus::running));
    broker_.subscribe("resource.acquire", "{}", [this](const Message& response) {
      // Flux unloads its resource module as it stops, and a failure now would be the instance's.
      if (response.errnum == ECANCELED && host_ && !module_name_.empty()) {
        has_stopped_ = true;
        return;
      }
      require_success(response);
      const auto [update, resources] = read_json_around(source_of(response), {{"resources"}});
      if (!host_) {
        if (resources.empty()) update.root().required("resources").must_be("an R document");
        host_.emplace(broker_, options_, Source{"the instance's R", std::string(resources)});
        greet_job_manager();
      }
      host_->update_resources(update.root());
    });
  }

  // Flux sends no `sched.free` for a job that ends between these two requests, so they go together.
  // What follows is kept until all jobs have been adopted.
  void greet_job_manager() {
    steps_awaited_ = 2;
    broker_.subscribe("job-manager.sched-hello", R"({"partial-ok":true})",
                      [this](const Message& response) { take_up_job(response); });
    broker_.ask("job-manager.sched-ready", R"({"mode":"unlimited"})",
                [this](const Message& response) {
                  require_success(response);
                  --steps_awaited_;
                });
  }

  void take_up_job(const Message& hello) {
    if (hello.errnum == ENODATA) {
      --steps_awaited_;
      return;
    }
    require_success(hello);
    const Document payload = read_json(source_of(hello));
    const Value* freed = payload.root().find("free");
    const HeldJob job{job_in(payload.root()), freed ? idset_in(*freed) : Idset(),
                      owner_in(payload.root())};
    ++steps_awaited_;
    look_up(broker_, {job.id, "R"}, [this, job = job](const Message& r) mutable {
      if (r.errnum != 0)
        throw InputError(key_of({job.id, "R"}),
                         "cannot learn what the job holds: " + error_text(r));
      job.r = value_in(r);
      look_up(broker_, {job.id, "eventlog"}, [this, job = job](const Message& eventlog) mutable {
        if (eventlog.errnum == 0) job.eventlog = value_in(eventlog);
        host_->adopt(job);
        --steps_awaited_;
      });
    });
  }

  void admit(Message request) {
    if (!request.is_from_owner)
      broker_.refuse(request, EPERM, "only the owner of the instance may ask the scheduler");
    else if (!module_name_.empty() && request.topic == module_name_ + ".shutdown")
      has_stopped_ = true;
    else if (request.topic.starts_with("sched.") || request.topic.starts_with("feasibility."))
      requests_.push_back(std::move(request));
    else
      refuse_unknown(request);
  }

  void serve(const Message& request) try {
    if (!host_->serve(request)) refuse_unknown(request);
  } catch (const InputError& error) {
    fmt::print(stderr, "WARNING: {}\n", printable(error.what()));
    broker_.refuse(request, EPROTO, error.what());
  }

  void refuse_unknown(const Message& request) {
    broker_.refuse(request, ENOSYS, "resource-flux has no method " + quote(request.topic));
  }

  Broker& broker_;
  const Invocation invocation_;
  const std::string module_name_;
  Options options_;
  std::optional<Host> host_;
  std::size_t steps_awaited_ = 0;
  std::deque<Message> requests_;
  bool has_stopped_ = false;
};

Message await_welcome(Broker& broker) {
  for (;;)
    for (Message& request : broker.exchange(Delay::max()))
      if (request.topic == "welcome") return std::move(request);
}

// The broker sends no more once it has answered the first report.
void leave(Broker& broker) {
  bool is_answered = false;
  broker.drop_handlers();
  broker.ask("module.status", status_payload(ModuleStatus::finalizing),
             [&](const Message& /*response*/) { is_answered = true; });
  while (!is_answered)
    for (const Message& request : broker.exchange(Delay::max()))
      broker.refuse(request, ENOSYS, "resource-flux is stopping");
  broker.tell("module.status", status_payload(ModuleStatus::exited));
  broker.flush();
}

}  // namespace

void run_as_client(Broker& broker, const Invocation& invocation) {
  Service(broker, invocation, {}).run();
}

void run_as_module(Broker& broker) {
  const Document welcome = read_json(source_of(await_welcome(broker)));
  std::vector<std::string> arguments;
  if (const Value* args = welcome.root().find("args"); args && !args->is_null())
    for (const Value& argument : args->items()) arguments.emplace_back(argument.text());
  try {
    Service(broker, parse_arguments(arguments), std::string(welcome.root().required("name").text()))
        .run();
  } catch (const InputError&) {
    broker.tell("module.status", status_payload(ModuleStatus::exited, EINVAL));
    broker.flush();
    throw;
  }
  leave(broker);
}

}  // namespace canopy::flux
