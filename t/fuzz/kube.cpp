// What an API server sends is cut into the same objects whatever its pieces, and any of those can
// be read as any kind, or is refused. The text is also read as a kubeconfig.
#include <cassert>

#include "t/fuzz/fuzz.hpp"
#include "utils/kube/api/kubeconfig.hpp"
#include "utils/kube/api/object_stream.hpp"
#include "utils/kube/objects/budget.hpp"
#include "utils/kube/objects/pod.hpp"
#include "utils/kube/objects/storage.hpp"

namespace {

using namespace canopy;
using namespace canopy::kube;

std::vector<std::string> objects_in(std::string_view text, ObjectStream::Of what,
                                    std::size_t piece) {
  ObjectStream stream(what);
  std::vector<std::string> objects;
  for (std::size_t at = 0; at < text.size(); at += piece)
    stream.feed(text.substr(at, piece),
                [&](const std::string& object) { objects.push_back(object); });
  return objects;
}

template <class Work>
void unless_refused(Work work) try {
  work();
} catch (const InputError&) {
}

void read_as_every_kind(const Value& object) {
  Node node;
  unless_refused([&] { node = read_node(object); });
  unless_refused([&] {
    const Pod pod = PodReader("canopy").read(object);
    for (const auto& [name, amount] : pod.footprint->requests)
      assert(amount > 0 && amount <= more_than_any_node);
    if (pod.terms.rules && pod.terms.rules->nodes.select(node)) pod.terms.rules->nodes.score(node);
  });
  unless_refused([&] { read_volume(object).suits(read_claim(object)); });
  unless_refused([&] { read_volume(object).reaches(node); });
  unless_refused([&] { read_storage_class(object); });
  unless_refused([&] { read_attach_limits(object); });
  unless_refused([&] { read_budget(object); });
  read_pod_group(object);
}

}  // namespace

void canopy::fuzz::try_input(const std::string& text) {
  for (const ObjectStream::Of what : {ObjectStream::Of::watch, ObjectStream::Of::list}) {
    const std::vector<std::string> objects = objects_in(text, what, text.size());
    assert(objects_in(text, what, 3) == objects);
    for (const std::string& object : objects)
      unless_refused([&] { read_as_every_kind(read_json({object_source, object}).root()); });
  }
  // This one would read whichever file the text names.
  if (text.find("provideClusterInfo") == std::string::npos) read_kubeconfig({"config", text}, "");
}
