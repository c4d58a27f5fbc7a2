#include "graphs/hwloc/reader.hpp"

#include "graphs/hwloc/node_layout.hpp"
#include "resource/text/hostlist.hpp"

namespace canopy {

Graph read_hwloc(Source source, const ReadOptions& options) {
  GraphBuilder builder;
  const SubsystemId subsystem = builder.subsystem(containment);
  const VertexId cluster =
      builder.add_vertex(builder.kind({builder.type("cluster"), "cluster"}), 0);
  builder.set_root(subsystem, cluster);

  const NodeLayout layout = read_node_layout(source, options.allowlist, builder);
  VertexId top = cluster;
  if (layout.host) {
    const HostName host = split_host_name(*layout.host);
    const KindId kind = builder.kind({builder.type("node"), std::string(host.prefix)});
    top = builder.add_vertex(kind, host.number.value_or(-1), 0);
    builder.set_name(top, *layout.host);
    builder.add_edge(subsystem, cluster, top);
  }
  layout.add_beneath(top, -1, builder);
  return std::move(builder).build();
}

}  // namespace canopy
