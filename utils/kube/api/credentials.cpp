#include "utils/kube/api/credentials.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "resource/limits.hpp"
#include "resource/text/descriptor.hpp"
#include "resource/text/split.hpp"
#include "utils/kube/api/log.hpp"

namespace canopy::kube {
namespace {

using namespace std::chrono_literals;

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

pid_t spawn(ExecPlugin plugin, const Descriptor& output) {
  for (char** each = environ; *each; ++each) {
    const auto is_set = [&](const std::string& own) {
      return cut_at(own, '=').before == cut_at(*each, '=').before;
    };
    if (std::ranges::none_of(plugin.environment, is_set)) plugin.environment.emplace_back(*each);
  }
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_adddup2(&actions, output.number(), STDOUT_FILENO);
  ::posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  pid_t child = 0;
  const int error =
      ::posix_spawnp(&child, plugin.arguments.front().c_str(), &actions, nullptr,
                     pointers_to(plugin.arguments).data(), pointers_to(plugin.environment).data());
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw InputError(plugin.arguments.front(), std::strerror(error));
  return child;
}

std::string output_of(const ExecPlugin& plugin) {
  int ends[2];
  checked(::pipe2(ends, O_CLOEXEC));
  const Descriptor from(ends[0]);
  const pid_t child = spawn(plugin, Descriptor(ends[1]));

  const Clock::time_point deadline = Clock::now() + 30s;
  std::string output;
  bool has_ended = false;
  while (!has_ended && Clock::now() < deadline && output.size() < limits::yaml_bytes) {
    pollfd waiting{from.number(), POLLIN};
    if (::poll(&waiting, 1, 1000) <= 0) continue;
    char piece[4096];
    const std::size_t size = from.read(piece, sizeof piece);
    output.append(piece, size);
    has_ended = size == 0;
  }
  if (!has_ended) ::kill(child, SIGKILL);
  int status = 0;
  TEMP_FAILURE_RETRY(::waitpid(child, &status, 0));
  if (status != 0)
    throw InputError(plugin.arguments.front(), has_ended ? "the credential plugin has failed"
                                                         : "the credential plugin does not end");
  return output;
}

Credentials credentials_from(const ExecPlugin& plugin) {
  const std::string output = output_of(plugin);
  try {
    const Document document = read_json({"", output});
    const Value& status = document.root().required("status");
    const Duration left =
        time_of(field(status, "expirationTimestamp")).value_or(horizon) - time_now();
    return {std::string(text_at(status, "token")),
            std::string(text_at(status, "clientCertificateData")),
            std::string(text_at(status, "clientKeyData")),
            Clock::now() + left - std::min<Duration>(left / 2, 1min)};
  } catch (const InputError&) {
    // The cause could quote a credential.
    throw InputError(plugin.arguments.front(),
                     "the credential plugin has printed no ExecCredential");
  }
}

}  // namespace

CredentialSource::CredentialSource(Kubeconfig config)
    : config_(std::move(config)), current_(std::make_shared<Credentials>(obtain())) {}

Credentials CredentialSource::obtain() const {
  Credentials fresh = config_.exec ? credentials_from(*config_.exec)
                                   : Credentials{config_.token.read(), config_.certificate.read(),
                                                 config_.key.read(), Clock::now() + 1min};
  fresh.token = std::string(trimmed(fresh.token));
  if (std::ranges::any_of(fresh.token, [](char c) { return c <= ' ' || c > '~'; }))
    throw InputError("the token holds a blank or a character that is not ASCII");
  if (fresh.certificate.empty() != fresh.key.empty())
    throw InputError("a client certificate and its key must come together");
  return fresh;
}

const std::shared_ptr<const Credentials>& CredentialSource::current() {
  const Clock::time_point now = Clock::now();
  if (coming_.valid()) {
    if (coming_.wait_for(0s) != std::future_status::ready) return current_;
    not_before_ = now + 2s;
    is_refused_ = false;
    try {
      current_ = std::make_shared<Credentials>(coming_.get());
    } catch (const std::exception& error) {
      log(fmt::format("cannot renew the credentials: {}", error.what()));
    }
  } else if (now >= not_before_ && (is_refused_ || now >= current_->renew_at)) {
    coming_ = std::async(std::launch::async, [this] { return obtain(); });
  }
  return current_;
}

}  // namespace canopy::kube
