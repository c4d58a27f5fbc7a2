#include "utils/kube/api/kubeconfig.hpp"

#include <fmt/core.h>
#include <yaml-cpp/binary.h>

#include <cstdlib>
#include <filesystem>

#include "resource/limits.hpp"
#include "resource/text/file.hpp"
#include "resource/text/json_writer.hpp"
#include "resource/text/names.hpp"
#include "utils/kube/objects/fields.hpp"

namespace canopy::kube {
namespace {

namespace fs = std::filesystem;

class KubeconfigReader {
 public:
  explicit KubeconfigReader(Source source)
      : document_(read_yaml(source)), folder_(fs::absolute(source.name).parent_path()) {}

  Kubeconfig read(const std::string& chosen) {
    const Value& root = map(document_.root(), "a kubeconfig");
    const std::string_view name = chosen.empty() ? text_at(root, "current-context") : chosen;
    if (name.empty()) root.fail("there is no current-context; name one with --context");
    const Value& context = entry("context", name, root);
    read_cluster(entry("cluster", text_at(context, "cluster"), context));
    if (const std::string_view user = text_at(context, "user"); !user.empty())
      read_user(entry("user", user, context));
    return std::move(config_);
  }

 private:
  // The usual message would quote the value, which may be a credential in the wrong place.
  static const Value& map(const Value& value, std::string_view what) {
    if (value.is_scalar() || value.is_list()) value.fail(fmt::format("{} must be a map", what));
    return value;
  }
  static std::span<const Value> list(const Value& value) {
    if (value.is_scalar()) value.fail(fmt::format("{} must be a list", value.key()));
    return items_of(value);
  }

  const Value& entry(const std::string& kind, std::string_view name, const Value& asking) const {
    std::vector<std::string_view> known;
    for (const Value& each : list(field(document_.root(), kind + 's')))
      if (known.emplace_back(text_at(map(each, "a " + kind), "name")) == name)
        return map(each.required(kind), kind);
    asking.fail(unknown_name(kind, name, known));
  }

  std::string path_of(const Value& file) const {
    return text_of(file).empty() ? "" : folder_ / file.text();
  }

  Secret secret(const Value& owner, const std::string& key) const {
    const Value& data = field(owner, key + "-data");
    if (text_of(data).empty()) return {.file = path_of(field(owner, key))};
    const std::vector<unsigned char> bytes = YAML::DecodeBase64(std::string(data.text()));
    if (bytes.empty()) data.fail(key + "-data is not base64");
    return {{bytes.begin(), bytes.end()}};
  }

  void read_cluster(const Value& cluster) {
    config_.server = text_at(cluster, "server");
    if (config_.server.empty()) cluster.fail("the cluster has no server");
    config_.tls_server_name = text_at(cluster, "tls-server-name");
    config_.proxy = text_at(cluster, "proxy-url");
    config_.authority = secret(cluster, "certificate-authority");
    const Value& insecure = field(cluster, "insecure-skip-tls-verify");
    config_.skips_verification = !insecure.is_null() && insecure.boolean();
  }

  void read_user(const Value& user) {
    for (const char* key : {"auth-provider", "username", "password", "as", "as-uid", "as-groups"})
      if (const Value& given = field(user, key); !given.is_null())
        given.fail(
            fmt::format("{} is not supported; use a token, a client certificate or exec", key));
    config_.token = {std::string(text_at(user, "token")), path_of(field(user, "tokenFile"))};
    config_.certificate = secret(user, "client-certificate");
    config_.key = secret(user, "client-key");
    if (const Value& exec = map(field(user, "exec"), "exec"); !exec.is_null()) read_exec(exec);
  }

  void read_exec(const Value& exec) {
    ExecPlugin& plugin = config_.exec.emplace();
    const Value& command = exec.required("command");
    const bool is_on_the_path = command.text().find('/') == std::string_view::npos;
    plugin.arguments.push_back(is_on_the_path ? std::string(command.text()) : path_of(command));
    for (const Value& each : list(field(exec, "args")))
      plugin.arguments.emplace_back(text_of(each));
    for (const Value& each : list(field(exec, "env")))
      plugin.environment.push_back(fmt::format(
          "{}={}", text_at(map(each, "an item of env"), "name"), text_at(each, "value")));

    JsonWriter json(plugin.environment.emplace_back("KUBERNETES_EXEC_INFO="));
    json.object([&] {
      json.key("kind").string("ExecCredential");
      json.key("apiVersion").string(exec.required("apiVersion").text());
      json.key("spec").object([&] {
        json.key("interactive").boolean(false);
        if (text_at(exec, "provideClusterInfo") == "true") write_cluster(json.key("cluster"));
      });
    });
  }

  void write_cluster(JsonWriter& json) const {
    const std::string text = config_.authority.read();
    const std::vector<unsigned char> authority(text.begin(), text.end());
    json.object([&] {
      json.key("server").string(config_.server);
      json.key("certificate-authority-data")
          .string(YAML::EncodeBase64(authority.data(), authority.size()));
    });
  }

  const Document document_;
  const fs::path folder_;
  Kubeconfig config_;
};

}  // namespace

std::string Secret::read() const {
  return file.empty() ? bytes : read_file(file, limits::yaml_bytes);
}

Kubeconfig read_kubeconfig(Source source, const std::string& context) {
  return KubeconfigReader(source).read(context);
}

Kubeconfig in_cluster_config() {
  const char* const host = std::getenv("KUBERNETES_SERVICE_HOST");
  const char* const port = std::getenv("KUBERNETES_SERVICE_PORT");
  if (!host || !port) throw InputError("this is no pod of a cluster; name one with --kubeconfig");
  const std::string folder = "/var/run/secrets/kubernetes.io/serviceaccount/";
  const bool is_ipv6 = std::string_view(host).find(':') != std::string_view::npos;
  return {.server = is_ipv6 ? fmt::format("https://[{}]:{}", host, port)
                            : fmt::format("https://{}:{}", host, port),
          .authority = {.file = folder + "ca.crt"},
          .token = {.file = folder + "token"}};
}

}  // namespace canopy::kube
