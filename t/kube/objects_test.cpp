#include <gmock/gmock.h>

#include "t/complaint.hpp"
#include "utils/kube/api/kubeconfig.hpp"
#include "utils/kube/api/object_stream.hpp"
#include "utils/kube/objects/pod.hpp"
#include "utils/kube/objects/storage.hpp"

namespace canopy::kube {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Document object_of(const std::string& text) { return read_yaml({object_source, text}); }
Pod pod_of(const std::string& text) { return PodReader("canopy").read(object_of(text).root()); }

TEST(KubeQuantity, IsExactInEveryNotation) {
  const std::pair<const char*, Amount> cases[] = {{"0", 0},
                                                  {"+7", 7},
                                                  {"1.5k", 1500},
                                                  {".5Ki", 512},
                                                  {"3Gi", Amount{3} << 30},
                                                  {"1e3", 1000},
                                                  {"1E+3", 1000},
                                                  {"1E", 1'000'000'000'000'000'000},
                                                  {"1181116006400m", 1181116007},
                                                  {"1n", 1},
                                                  {"1e-999", 1},
                                                  {"8Ei", unlimited},
                                                  {"1e999", unlimited}};
  for (const auto& [text, amount] : cases)
    EXPECT_EQ(parse_quantity(text, 0, Round::up), amount) << text;
  EXPECT_EQ(parse_quantity("2.9999", 3, Round::down), 2999);
  for (const char* text : {"", "-1", ".", "1.2.3", "1K", "1 ", "1ki", "1e", "Gi", "1Gib"})
    EXPECT_THAT(complaint_of([&] { parse_quantity(text, 0, Round::up); }), HasSubstr("no quantity"))
        << text;
}

TEST(KubePod, TakesTheMostThatItNeedsAtAnyMoment) {
  const Pod pod = pod_of(R"(
    spec:
      overhead: {cpu: 100m}
      initContainers:
      - {name: side, restartPolicy: Always, resources: {requests: {cpu: 1, memory: 10}}}
      - {name: setup, resources: {requests: {cpu: 4, memory: 1}}}
      containers:
      - {name: main, resources: {requests: {cpu: 2, memory: 20, example.org/x: 2}}}
    status:
      containerStatuses: [{name: main, allocatedResources: {memory: 30}}])");
  EXPECT_EQ(pod.footprint->requests,
            (Resources{{"cpu", 5100}, {"memory", 40}, {"example.org/x", 2000}, {"pods", 1000}}));
}

TEST(KubePod, HasTheShorterOfItsEstimateAndItsDeadlineWithGrace) {
  const auto estimate_with = [](const std::string& note) {
    return pod_of("{metadata: {annotations: {canopy/estimate: " + note +
                  "}}, spec: {activeDeadlineSeconds: 600, terminationGracePeriodSeconds: 30}}")
        .terms.estimate;
  };
  EXPECT_EQ(estimate_with("1h"), Duration{630});
  EXPECT_EQ(estimate_with("5m"), Duration{300});
  EXPECT_EQ(pod_of("spec: {}").terms.estimate, std::nullopt);
}

TEST(KubePod, JoinsAnUpstreamPodGroup) {
  const Pod pod = pod_of("{metadata: {namespace: n}, spec: {schedulingGroup: {podGroupName: g}}}");
  EXPECT_EQ(pod.terms.gang->key, gang_key("scheduling.k8s.io", "n/g"));
  const PodGroup group =
      read_pod_group(object_of("spec: {schedulingPolicy: {gang: {minCount: 3}}, "
                               "schedulingConstraints: {topology: [{key: rack}]}}")
                         .root());
  EXPECT_EQ(group, (PodGroup{3, {"rack", true}}));
}

TEST(KubeVolume, ReachesTheNodesOfItsZones) {
  const Volume volume = read_volume(
      object_of("metadata: {labels: {failure-domain.beta.kubernetes.io/zone: a__b}}").root());
  EXPECT_TRUE(volume.reaches({.labels = {{"topology.kubernetes.io/zone", "b"}}}));
  EXPECT_FALSE(volume.reaches({.labels = {{"topology.kubernetes.io/zone", "c"}}}));
  EXPECT_TRUE(volume.reaches({}));
}

TEST(KubeObjectStream, GivesTheSameObjectsHoweverTheListIsCut) {
  const std::string list =
      R"({"metadata": {"a": {"b": 1}}, "items": [{"x": "}\"{\\"}, {"y": [{}]}]})";
  for (std::size_t size = 1; size <= list.size(); ++size) {
    ObjectStream stream(ObjectStream::Of::list);
    std::vector<std::string> objects;
    for (std::size_t at = 0; at < list.size(); at += size)
      stream.feed(list.substr(at, size),
                  [&](const std::string& object) { objects.push_back(object); });
    EXPECT_THAT(objects, ElementsAre(R"({"x": "}\"{\\"})", R"({"y": [{}]})"));
    EXPECT_EQ(stream.rest(), R"({"metadata": {"a": {"b": 1}}, "items": [0, 0]})");
  }
}

TEST(KubeObjectStream, RefusesAnObjectWithoutEnd) {
  ObjectStream stream(ObjectStream::Of::watch);
  EXPECT_THAT(complaint_of([&] { stream.feed("{\"a\": \"" + std::string(17 << 20, 'x'), {}); }),
              HasSubstr("passes the limit"));
}

TEST(Kubeconfig, NamesTheLineOfAContextThatLeadsNowhere) {
  const std::string text =
      "current-context: a\ncontexts:\n- name: a\n  context: {cluster: prod}\nclusters:\n- name: "
      "prd\n  cluster: {server: x}\n";
  EXPECT_THAT(complaint_of([&] {
                read_kubeconfig({"config", text}, "");
              }),
              HasSubstr("config:4: unknown cluster 'prod'; did you mean 'prd'?"));
}

}  // namespace
}  // namespace canopy::kube
