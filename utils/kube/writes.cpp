#include "utils/kube/writes.hpp"

#include <fmt/core.h>

#include "resource/text/json_writer.hpp"
#include "resource/text/split.hpp"
#include "utils/kube/api/log.hpp"

namespace canopy::kube {
namespace {

std::string path_in(std::string_view name_space, std::string_view kind,
                    std::string_view name = {}) {
  return fmt::format("/api/v1/namespaces/{}/{}{}{}", url_escaped(name_space), kind,
                     name.empty() ? "" : "/", url_escaped(name));
}

std::string path_of(const Pod& pod) { return path_in(pod.name_space, "pods", pod.name); }

template <class WriteMembers>
ApiRequest request_with(const char* method, std::string path, std::string summary,
                        WriteMembers write_members) {
  ApiRequest request{.method = method, .path = std::move(path), .summary = std::move(summary)};
  if (method == std::string_view("PATCH"))
    request.content_type = "application/strategic-merge-patch+json";
  JsonWriter json(request.body, /*is_compact=*/true);
  json.object([&] { write_members(json); });
  return request;
}

using Texts = std::initializer_list<std::pair<std::string_view, std::string_view>>;

void write_texts(JsonWriter& json, Texts members) {
  json.object([&] {
    for (const auto& [key, text] : members) json.key(key).string(text);
  });
}

void write_annotation(JsonWriter& json, const std::string& version, std::string_view key,
                      std::string_view value) {
  json.key("metadata").object([&] {
    json.key("resourceVersion").string(version);
    write_texts(json.key("annotations"), {{key, value}});
  });
}

}  // namespace

ApiRequest reading_of(const Pod& pod) { return {.path = path_of(pod)}; }

// The server gives up before the client does, so a binding that timed out does not land later.
ApiRequest binding_of(const Pod& pod, const std::string& node) {
  return request_with("POST", path_of(pod) + "/binding?timeout=25s",
                      fmt::format("bind {} to {}", pod.key(), node), [&](JsonWriter& json) {
                        json.key("apiVersion").string("v1");
                        json.key("kind").string("Binding");
                        write_texts(json.key("metadata"), {{"name", pod.name}, {"uid", pod.uid}});
                        write_texts(json.key("target"), {{"kind", "Node"}, {"name", node}});
                      });
}

ApiRequest reason_for(const Pod& pod, const std::string& message,
                      const std::string& nominated_node) {
  return request_with("PATCH", path_of(pod) + "/status",
                      fmt::format("tell {}: {}", pod.key(), message), [&](JsonWriter& json) {
                        write_texts(json.key("metadata"), {{"resourceVersion", pod.version}});
                        json.key("status").object([&] {
                          json.key("nominatedNodeName").raw() +=
                              nominated_node.empty() ? "null" : json_string(nominated_node);
                          json.key("conditions").list([&] {
                            write_texts(
                                json, {{"type", "PodScheduled"},
                                       {"status", "False"},
                                       {"reason", "Unschedulable"},
                                       {"message", message},
                                       {pod.reason.empty() ? "lastTransitionTime" : "lastProbeTime",
                                        timestamp(time_now())}});
                          });
                        });
                      });
}

ApiRequest disruption_of(const Pod& victim, const std::string& message) {
  return request_with("PATCH", path_of(victim) + "/status", "", [&](JsonWriter& json) {
    write_texts(json.key("metadata"), {{"uid", victim.uid}});
    json.key("status").object([&] {
      json.key("conditions").list([&] {
        write_texts(json, {{"type", "DisruptionTarget"},
                           {"status", "True"},
                           {"reason", "PreemptionByScheduler"},
                           {"message", message},
                           {"lastTransitionTime", timestamp(time_now())}});
      });
    });
  });
}

ApiRequest deletion_of(const Pod& victim) {
  return request_with("DELETE", path_of(victim), "evict " + victim.key(), [&](JsonWriter& json) {
    write_texts(json.key("preconditions"), {{"uid", victim.uid}});
  });
}

ApiRequest selection_of(const std::string& node, const std::string& key, const VolumeClaim& claim) {
  const auto [name_space, name] = cut_at(key, '/');
  return request_with(
      "PATCH", path_in(name_space, "persistentvolumeclaims", name.value_or("")),
      fmt::format("have a volume made for {} on {}", key, node), [&](JsonWriter& json) {
        write_annotation(json, claim.version, "volume.kubernetes.io/selected-node", node);
      });
}

ApiRequest assignment_of(const Volume& volume, const std::string& key, const VolumeClaim& claim) {
  const Halves halves = cut_at(key, '/');
  return request_with(
      "PATCH", "/api/v1/persistentvolumes/" + url_escaped(volume.name),
      fmt::format("give the volume {} to {}", volume.name, key), [&](JsonWriter& json) {
        write_annotation(json, volume.version, "pv.kubernetes.io/bound-by-controller", "yes");
        json.key("spec").object([&] {
          write_texts(json.key("claimRef"), {{"apiVersion", "v1"},
                                             {"kind", "PersistentVolumeClaim"},
                                             {"namespace", halves.before},
                                             {"name", halves.after.value_or("")},
                                             {"uid", claim.uid}});
        });
      });
}

// The name is settled first, so that a second try cannot make a second event.
void EventRecorder::record(Subject subject, Type type, const char* reason, std::string message) {
  const auto moment = std::chrono::system_clock::now();
  outbox_.post(
      Urgency::event, {[=, this, subject = std::move(subject), message = std::move(message)] {
        const std::string time = timestamp(std::chrono::floor<Duration>(moment));
        return request_with(
            "POST", path_in(subject.name_space.empty() ? "default" : subject.name_space, "events"),
            "", [&](JsonWriter& json) {
              write_texts(json.key("metadata"),
                          {{"name", fmt::format("{}.{:x}", subject.uid,
                                                moment.time_since_epoch().count())}});
              write_texts(json.key("involvedObject"), {{"apiVersion", "v1"},
                                                       {"kind", subject.kind},
                                                       {"namespace", subject.name_space},
                                                       {"name", subject.name},
                                                       {"uid", subject.uid}});
              write_texts(json.key("source"), {{"component", component_}});
              json.key("type").string(type == Type::normal ? "Normal" : "Warning");
              json.key("reason").string(reason);
              json.key("message").string(message);
              json.key("firstTimestamp").string(time);
              json.key("lastTimestamp").string(time);
              json.key("count").integer(1);
            });
      }});
}

}  // namespace canopy::kube
