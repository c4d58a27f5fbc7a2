// Where the API server is and how to sign in, from a kubeconfig or from a pod's service account.
// Readers throw InputError, whose text never holds a credential.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "resource/error.hpp"

namespace canopy::kube {

// Bytes that are given as they are, or lie in a file that may be replaced at any time.
struct Secret {
  std::string bytes, file;

  std::string read() const;
};

// A program that prints credentials.
struct ExecPlugin {
  std::vector<std::string> arguments;    // its name comes first
  std::vector<std::string> environment;  // as NAME=VALUE, beyond ours
};

struct Kubeconfig {
  std::string server, tls_server_name, proxy;
  Secret authority;  // empty for those of the system
  bool skips_verification = false;
  Secret token, certificate, key;
  std::optional<ExecPlugin> exec;
};

// Files that it names are found from its own folder. An empty context means the current one.
Kubeconfig read_kubeconfig(Source source, const std::string& context);
Kubeconfig in_cluster_config();

}  // namespace canopy::kube
