#include <fmt/core.h>

#include <boost/algorithm/string/erase.hpp>
#include <filesystem>

#include "graphs/slurm/site.hpp"
#include "t/graphs/machine_views.hpp"
#include "t/scratch_folder.hpp"

namespace canopy::machine_views {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

// Each test runs in an empty folder of its own, where it can put the files beside slurm.conf.
class Slurm : public testing::Test {
  ScratchFolder folder_;
};

using Names = std::vector<std::string>;

Graph site(const std::string& text) { return load("slurm.conf", text); }
std::string fault(const std::string& text) { return refusal("slurm.conf", text); }
Names node_names(const Graph& graph) { return each("node", graph, &Graph::name); }

// "SOCKETS sockets, CORES cores" of one node.
std::string shape(const std::string& settings) {
  const Graph graph = site("NodeName=n " + settings);
  return fmt::format("{} sockets, {} cores", each("socket", graph, &Graph::id).size(),
                     each("core", graph, &Graph::id).size());
}

std::vector<Amount> megabytes(const Graph& graph) {
  return each("memory", graph, [](const Graph& g, VertexId pool) { return g.kind(pool).size; });
}

// The properties of each vertex of the type, joined by blanks.
Names labels(const Graph& graph, const char* type = "node") {
  return each(type, graph, [](const Graph& g, VertexId node) {
    std::string text;
    for (const auto& [key, value] : g.properties(node))
      text += (text.empty() ? "" : " ") + key + (value.empty() ? "" : "=") + value;
    return text;
  });
}

// The outline down to the nodes, for nodes with Slurm's defaults.
std::string network(const Graph& graph) {
  return boost::erase_all_copy(outline(graph), "(socket0(core0) memory0)");
}

TEST_F(Slurm, PutsSocketsGpusAndDivisibleMemoryInANode) {
  const Graph graph = site(
      "NodeName=n[08-09] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 Gres=gpu:1 RealMemory=900");
  const std::string inside = "(socket0(core0 core1) socket1(core2 core3) gpu0 memory0)";
  const Kind& memory = graph.kind(vertex_at(graph, "/cluster0/n09/memory0"));

  EXPECT_EQ(outline(graph), "cluster0(n08" + inside + " n09" + inside + ")");
  EXPECT_EQ(std::tuple(memory.size, memory.unit, memory.divisible), std::tuple(900, "MiB", true));
  EXPECT_THAT(each("node", graph, &Graph::id), ElementsAre(0, 1));
  EXPECT_THAT(each("gpu", graph, &Graph::rank), ElementsAre(0, 1));
}

TEST_F(Slurm, WorksOutWhatTheLineOmitsFromItsCpus) {
  EXPECT_EQ(shape(""), "1 sockets, 1 cores");
  EXPECT_EQ(shape("CPUs=12"), "1 sockets, 12 cores");
  EXPECT_EQ(shape("Procs=12 Sockets=2"), "2 sockets, 12 cores");
  EXPECT_EQ(shape("Procs=2 CPUs=3"), shape("CPUs=3 Procs=2"));
  EXPECT_EQ(shape("Procs=2 CPUs=3"), "1 sockets, 3 cores");
  EXPECT_EQ(shape("CPUs=3\nSelectTypeParameters=CR_Socket"), "3 sockets, 3 cores");
  EXPECT_EQ(shape("CPUs=12 CoresPerSocket=3 ThreadsPerCore=2"), "2 sockets, 6 cores");
  EXPECT_EQ(shape("CPUs=3 CoresPerSocket=3 ThreadsPerCore=2"), "1 sockets, 3 cores");
  EXPECT_EQ(shape("Boards=2 SocketsPerBoard=2 CoresPerSocket=3"), "4 sockets, 12 cores");
  EXPECT_EQ(shape("CPUs=40 Sockets=2 CoresPerSocket=3"), "2 sockets, 6 cores");
}

TEST_F(Slurm, LeavesOutWhatIsKeptForTheSystem) {
  const auto cores = [](const std::string& settings) {
    return each("core", site("NodeName=n Sockets=2 CoresPerSocket=3 ThreadsPerCore=2 " + settings),
                &Graph::id);
  };

  EXPECT_THAT(cores("CoreSpecCount=3"), ElementsAre(0, 1, 3));
  EXPECT_THAT(cores("CpuSpecList=1,6-9"), ElementsAre(1, 2, 5));
  EXPECT_THAT(cores("CPUs=6 CpuSpecList=1"), ElementsAre(0, 2, 3, 4, 5));
  EXPECT_THAT(megabytes(site("NodeName=n RealMemory=900 MemSpecLimit=100")), ElementsAre(800));
}

TEST_F(Slurm, LetsADefaultChangeOnlyItsKeysAndOnlyForLaterLines) {
  const Graph graph = site(R"(NodeName=a
NodeName=DEFAULT RealMemory=10 Feature=x
NodeName=b
NodeName=DEFAULT RealMemory=20
NodeName=c
NodeName=d RealMemory=30 Features=y)");

  EXPECT_THAT(megabytes(graph), ElementsAre(1, 10, 20, 30));
  EXPECT_THAT(labels(graph), ElementsAre("", "x", "x", "y"));
}

TEST_F(Slurm, ExpandsSeveralRangesInOneName) {
  EXPECT_THAT(node_names(site("NodeName=r[1-2]b[08,10],login")),
              ElementsAre("r1b08", "r1b10", "r2b08", "r2b10", "login"));
}

TEST_F(Slurm, MakesPropertiesOfPartitions) {
  EXPECT_THAT(labels(site(R"(PartitionName=early Nodes=set,c
NodeName=a Features=fast
NodeName=b,c,d
NodeSet=set Feature=fast Nodes=b
PartitionName=empty Nodes= Default=YES
PartitionName=DEFAULT Nodes=ALL
PartitionName=DEFAULT MaxTime=10
PartitionName=whole)")),
              ElementsAre("early fast partition=early partition=whole whole",
                          "early partition=early partition=whole whole",
                          "early partition=early partition=whole whole", "partition=whole whole"));
}

TEST_F(Slurm, SetsDownTheNodesThatTakeNoJobs) {
  const Graph graph = site(R"(NodeName=a State=CLOUD
NodeName=b State=drain Reason="fan State=IDLE"
NodeName=c,d State=External
NodeName=e State=DRAINING
DownNodes=d Reason=power)");

  EXPECT_THAT(each("node", graph, &Graph::status),
              ElementsAre(Status::up, Status::down, Status::up, Status::down, Status::down));
}

TEST_F(Slurm, GivesEachGpuItsModel) {
  const Graph graph =
      site("NodeName=n Gres=gpu:1g.5gb:2(S:0,1),GPU:2080:no_consume:1,gpu:t4:0,gpu:l4");

  EXPECT_THAT(labels(graph, "gpu"), ElementsAre("1g.5gb", "1g.5gb", "2080", "l4"));
  EXPECT_THAT(labels(graph), ElementsAre("1g.5gb 2080 l4"));
}

TEST_F(Slurm, NumbersGpusInTheOrderOfGresConf) {
  write_file("gres.conf", R"(Name=gpu Type=small MultipleFiles=/dev/nvidia0,/dev/caps/cap[21-22]
Name=gpu Type=big Files=/dev/nvidia[1-2] Flags=nvidia_gpu_env Links=-1,0)");

  EXPECT_THAT(labels(site("NodeName=n Gres=gpu:big:2,gpu:small:1"), "gpu"),
              ElementsAre("small", "big", "big"));
  EXPECT_THAT(labels(site("NodeName=n Gres=gpu:2"), "gpu"), ElementsAre("small", "big"));
}

TEST_F(Slurm, MakesPoolsOfOtherGenericResources) {
  const Graph graph = site("NodeName=n Gres=fpga:u50:2,scratch:4K,lustre:no_consume:1G,memory:3");
  const auto size = [&](const std::string& name) {
    return graph.kind(vertex_at(graph, "/cluster0/n/" + name)).size;
  };

  EXPECT_EQ(outline(graph), "cluster0(n(socket0(core0) memory0 fpga0 scratch0 gres_memory0))");
  EXPECT_THAT(std::tuple(size("fpga0"), size("scratch0")), FieldsAre(2, 4096));
  EXPECT_THAT(labels(graph), ElementsAre("lustre u50"));
}

TEST_F(Slurm, DividesOnlyTheGpusThatHaveShardsOrMps) {
  write_file("gres.conf", R"(NodeName=d Name=gpu File=/dev/nvidia[0-1]
NodeName=d Name=shard Count=6 File=/dev/nvidia1)");
  const SlurmSite read = read_slurm_site({"slurm.conf", R"(NodeName=a Gres=gpu:2,shard:8
NodeName=b Gres=gpu:x:1,gpu:y:1,shard:x:3
NodeName=c Gres=gpu:1,mps:100
NodeName=d Gres=gpu:2,shard:6)"});
  const auto is_divisible = [](const Graph& g, VertexId gpu) { return g.kind(gpu).divisible; };
  const auto any = testing::_;

  EXPECT_THAT(each("gpu", read.graph, is_divisible),
              ElementsAre(true, true, true, false, true, false, true));
  EXPECT_THAT(read.nodes,
              ElementsAre(FieldsAre(any, 1, 4, 0, any), FieldsAre(any, 1, 3, 0, any),
                          FieldsAre(any, 1, 0, 100, any), FieldsAre(any, 1, 6, 0, any)));
}

TEST_F(Slurm, SaysWhetherCpusAreThreads) {
  const auto cpus_per_core = [](const std::string& settings) {
    return read_slurm_site({"slurm.conf", "NodeName=n " + settings}).nodes.at(0).cpus_per_core;
  };

  EXPECT_EQ(cpus_per_core("CPUs=8"), 1);
  EXPECT_EQ(cpus_per_core("CoresPerSocket=4 ThreadsPerCore=2"), 2);
  EXPECT_EQ(cpus_per_core("CPUs=8 CoresPerSocket=4 ThreadsPerCore=2"), 2);
  EXPECT_EQ(cpus_per_core("CPUs=4 Sockets=1 CoresPerSocket=4 ThreadsPerCore=2"), 1);
}

TEST_F(Slurm, SaysWhatAJobUsesUp) {
  using enum SlurmAllocation::Unit;
  const auto under = [](const std::string& lines) {
    return read_slurm_site({"slurm.conf", lines + "\nNodeName=n"}).allocation;
  };

  EXPECT_THAT(under(""), FieldsAre(core, true));
  EXPECT_THAT(under("SelectTypeParameters=CR_LLN,cr_cpu"), FieldsAre(core, false));
  EXPECT_THAT(under("SelectTypeParameters=CR_Socket_Memory,CR_Pack_Nodes"),
              FieldsAre(socket, true));
  EXPECT_THAT(under("SelectType=select/linear"), FieldsAre(node, false));
  EXPECT_THAT(under("ClusterName=x SelectType=select/linear SelectTypeParameters=CR_Memory"),
              FieldsAre(node, true));
}

TEST_F(Slurm, ListsPartitionsWithTheirOwnRules) {
  using enum SlurmAllocation::Unit;
  const SlurmSite read = read_slurm_site({"slurm.conf", R"(NodeName=a,b,login
PartitionName=DEFAULT Nodes=b,a,b Default=YES
PartitionName=whole OverSubscribe=EXCLUSIVE ExclusiveUser=NO State=DRAIN
PartitionName=half Nodes=b SelectTypeParameters=CR_Socket
PartitionName=half Nodes=login)"});
  const VertexId a = read.nodes[0].vertex, b = read.nodes[1].vertex;

  EXPECT_THAT(
      read.partitions,
      ElementsAre(
          FieldsAre("whole", ElementsAre(a, b), false, false, FieldsAre(node, true), IsEmpty()),
          FieldsAre("half", ElementsAre(b), true, true, FieldsAre(socket, false), IsEmpty())));
}

TEST_F(Slurm, PicksNodesByFeatureOrByTheirPlaceInTheNetwork) {
  write_file("topology.conf",
             "SwitchName=top Switches=l,r\nSwitchName=l Nodes=a,b\nSwitchName=r Nodes=c");

  EXPECT_THAT(labels(site(R"(NodeName=a Features=x,y
NodeName=b Features=y
NodeName=c
NodeSet=both Feature=x&y
PartitionName=1 Nodes=feature{x},c
PartitionName=2 Nodes=switch{top}
PartitionName=3 Nodes=switchwith{b}
PartitionName=4 Nodes=both)")),
              ElementsAre("1 2 3 4 partition=1 partition=2 partition=3 partition=4 x y",
                          "2 3 partition=2 partition=3 y", "1 2 partition=1 partition=2"));
}

TEST_F(Slurm, TakesFromGresConfOnlyWhatSlurmConfLeavesOpen) {
  write_file("gres.conf", R"(AutoDetect=off
NodeName=a,b,c,absent Name=gpu Type=t4 File=/dev/nvidia[0-1] Cores=0
NodeName=c Name=mps Count=100 File=/dev/nvidia0
Name=gpu Type=any File=/dev/nvidia2)");
  const Graph graph = site("NodeName=a Gres=gpu:a100:1\nNodeName=b Gres=gpu:3\nNodeName=c,d");

  EXPECT_THAT(each("gpu", graph, &Graph::rank), ElementsAre(0, 1, 1, 1, 2, 2));
  EXPECT_THAT(labels(graph), ElementsAre("a100", "any t4", "t4", ""));
}

TEST_F(Slurm, HangsNodesFromSwitchesThatComeInAnyOrder) {
  write_file("topology.conf", R"(SwitchName=s.1 Nodes=n[3-9] LinkSpeed=100
SwitchName=top Switches=s.[1-3]
SwitchName=s.2 Nodes=n1
SwitchName=s.3 Nodes=absent)");
  const Graph graph = site("NodeName=n[1-4]");

  EXPECT_EQ(network(graph), "cluster0(top(s.1(n3 n4) s.2(n1)) n2)");
  EXPECT_THAT(each("switch", graph, &Graph::id), ElementsAre(0, 1, 2));
}

TEST_F(Slurm, KeepsTheFirstOfSeveralUplinks) {
  EXPECT_EQ(network(load("t.conf", R"(SwitchName=a Nodes=n[1-2]
SwitchName=b Nodes=n[2-3]
SwitchName=spine1 Switches=a,b
SwitchName=spine2 Switches=a,b)")),
            "cluster0(spine1(a(n1 n2) b(n3)))");
}

// The switches that no job may leave.
Names islands(const std::string& settings, const std::string& topology) {
  write_file("topology.conf", topology);
  const Graph graph = site("NodeName=n[1-3]\n" + settings);
  Names names;
  for (const VertexId top : graph.children(SubsystemId{0}, graph.root(SubsystemId{0})))
    if (graph.properties(top) == Properties{{"island", "isolated"}})
      names.push_back(graph.name(top));
  return names;
}

TEST_F(Slurm, MarksIslandsWhereSlurmKeepsAJobWithinOne) {
  const std::string tree = "TopologyPlugin=topology/tree\n";
  const std::string two = "SwitchName=a Nodes=n1\nSwitchName=b Nodes=n[2-3]\n";

  EXPECT_THAT(islands(tree, two), ElementsAre("a", "b"));
  EXPECT_THAT(islands(tree, "SwitchName=a Nodes=n1"), ElementsAre("a"));
  EXPECT_THAT(islands(tree, two + "SwitchName=top Switches=a,b"), IsEmpty());
  EXPECT_THAT(islands("", two), IsEmpty());
  EXPECT_THAT(islands(tree + "TopologyParam=RouteTree,TopoOptional", two), IsEmpty());
  EXPECT_THAT(
      islands("TopologyPlugin=topology/block", "BlockName=a Nodes=n1\nBlockName=b Nodes=n2"),
      IsEmpty());
}

TEST_F(Slurm, TakesTopSwitchesThatShareNodesForOneIsland) {
  const std::string tree = "TopologyPlugin=topology/tree";
  const std::string three = "SwitchName=a Nodes=n1\nSwitchName=b Nodes=n2\nSwitchName=c Nodes=n3\n";

  EXPECT_THAT(islands(tree, three + "SwitchName=s Switches=a\nSwitchName=t Switches=a,b"),
              ElementsAre("c"));
  EXPECT_THAT(islands(tree, three + "SwitchName=s Switches=a,b\nSwitchName=t Switches=a,b"),
              ElementsAre("c", "s"));
  EXPECT_THAT(islands(tree, three + "SwitchName=bridge Nodes=n[1-2]"), ElementsAre("c"));
}

TEST_F(Slurm, LetsANodeNameItsOwnPlace) {
  write_file("topology.conf",
             "SwitchName=top Switches=a,b\nSwitchName=a Nodes=n[1-3]\nSwitchName=b");

  EXPECT_EQ(
      network(site(
          "NodeName=n1\nNodeName=n2 Topology=default:b\nNodeName=n3 Topology=default:top:new")),
      "cluster0(top(a(n1) b(n2) new(n3)))");
}

TEST_F(Slurm, PrefersTheDefaultTopologyOfTopologyYaml) {
  write_file("topology.conf", "SwitchName=old Nodes=n[1-2]");
  write_file("topology.yaml", R"(- {topology: plain, flat: true}
- topology: fabric
  cluster_default: true
  tree:
    switches:
      - {switch: a, nodes: n1}
      - switch: b
        nodes: n[2-3]
)");

  EXPECT_EQ(network(site("NodeName=n[1-2]")), "cluster0(a(n1) b(n2))");
  EXPECT_THAT(labels(site("NodeName=n[1-2]"), "switch"), testing::Each("island=isolated"));
  EXPECT_THAT(fault("NodeName=n[1-2]\nPartitionName=p Topology=plain"),
              StartsWith("slurm.conf:2: Topology: a machine has one network"));
  write_file("topology.yaml", "- topology: pod\n  torus3d: {}");
  EXPECT_EQ(fault("NodeName=n"),
            "topology.yaml:1: topology: 'pod' must be a tree, block, ring or flat topology");
}

TEST_F(Slurm, ReadsRingsAsIslands) {
  const Graph graph = load("t.conf", "RingName=a Nodes=n[1-2]\nRingName=b Nodes=n3");

  EXPECT_EQ(network(graph), "cluster0(a(n1 n2) b(n3))");
  EXPECT_THAT(labels(graph, "ring"), ElementsAre("island=isolated", "island=isolated"));
}

TEST_F(Slurm, ReadsBlocksFromATopologyFileAlone) {
  const Graph graph =
      load("t.conf", "BlockName=a Nodes=n[1-2]\nBlockName=b Nodes=n3\nBlockSizes=1,2");

  EXPECT_EQ(network(graph), "cluster0(a(n1 n2) b(n3))");
  EXPECT_THAT(each("block", graph, &Graph::name), ElementsAre("a", "b"));
}

TEST_F(Slurm, IncludesFilesInPlace) {
  std::filesystem::create_directory("more");
  write_file("lab.conf", "NodeName=DEFAULT RealMemory=7\nNodeName=a");
  write_file("more/2.conf", "NodeName=c");
  write_file("more/1.conf", "NodeName=b");
  const Graph graph = site("ClusterName=lab\ninclude /moved/away/%c.conf\nInclude more/*.conf");

  EXPECT_THAT(node_names(graph), ElementsAre("a", "b", "c"));
  EXPECT_THAT(megabytes(graph), ElementsAre(7, 7, 7));
}

TEST_F(Slurm, FindsTheCopyOfAnAbsoluteIncludeAndNoNamesake) {
  std::filesystem::create_directory("canopy-parts");
  write_file("canopy-parts/n.conf", "NodeName=inner");
  write_file("n.conf", "NodeName=outer");

  EXPECT_THAT(node_names(site("Include /etc/slurm/canopy-parts/n.conf")), ElementsAre("inner"));
  EXPECT_THAT(node_names(site("Include \"/moved/away/canopy-parts/n.conf\"")),
              ElementsAre("inner"));
  EXPECT_THAT(fault("Include /etc/slurm/canopy-lost/n.conf"), HasSubstr("there is no file"));
  EXPECT_THAT(fault("Include /moved/away/conf.d/n.conf"), HasSubstr("there is no file"));
  EXPECT_THAT(fault("Include /moved/a/n.conf\nInclude /moved/b/n.conf"),
              HasSubstr("could be a copy of"));
}

TEST_F(Slurm, UndoesEscapesAndEndsAQuoteAtAComment) {
  EXPECT_THAT(labels(site(R"(NodeName=a Features=c\#,d\\
NodeName=b Reason="see \#7" \ # goes on
  Features=e Comment="ticket #8")")),
              ElementsAre("c# d\\", "e"));
}

TEST_F(Slurm, ReadsLinesAsPeopleTypeThem) {
  EXPECT_EQ(outline(site("\xEF\xBB\xBF# nodes\r\n\r\nSwitchType=switch/none\r\nOptions==a=1 b\r\n"
                         "\tnodename = n\tcpus=2 \\\r\n GRES=\"gpu:1\" Weight=3 # CPUs=9")),
            outline(site("NodeName=n CPUs=2 Gres=gpu:1\n")));
}

TEST_F(Slurm, NamesTheFileLineAndKeyOfAFault) {
  const std::pair<const char*, const char*> cases[] = {
      {"NodeName=a CPUs=two", "CPUs: must be a whole number of at least 1, got 'two'"},
      {"NodeName=a Sockets=0", "Sockets: must be a whole number of at least 1"},
      {"NodeName=a RealMemory=64G", "RealMemory: must be a whole number"},
      {"NodeName=a RealMemroy=1", "RealMemroy: unknown key; did you mean 'RealMemory'?"},
      {"NodeNmae=a", "NodeNmae: unknown key; did you mean 'NodeName'?"},
      {"NodeName=a CPUs=10 CoresPerSocket=4", "CPUs: 10 does not divide evenly"},
      {"NodeName=a CPUs=2 CPUs=4", "CPUs: the line already has CPUs='2'"},
      {"NodeName=a NodeName=b", "NodeName: each definition needs a line of its own"},
      {"NodeName=a Gres=gpu:a100:x", "Gres: a count must be a whole number, got 'x'"},
      {"NodeName=a Gres=gpu:1(S:0", "Gres: the closing parenthesis is missing"},
      {"NodeName=a Topology=other:s", "Topology: unknown topology 'other'"},
      {"NodeName=a Topology=default:s", "Topology: the topology has no switch 's'"},
      {"SelectType=select/cons_trse", "SelectType: unknown plugin 'cons_trse'"},
      {"SelectTypeParameters=CR_Core_Memroy", "SelectTypeParameters: unknown value"},
      {"TopologyPlugn=topology/tree", "TopologyPlugn: unknown key"},
      {"PartitionName=p OverSubscribe=ALONE", "OverSubscribe: unknown value 'ALONE'"},
      {"NodeName=a CoreSpecCount=1", "CoreSpecCount: it leaves none"},
      {"NodeName=a CpuSpecList=1", "CpuSpecList: it names a CPU past"},
      {"NodeName=a MemSpecLimit=2", "MemSpecLimit: it is more than"},
      {"NodeName=a State=dwon", "State: unknown state 'dwon'; did you mean 'down'?"},
      {"NodeName=a Reason=\"fan", "Reason: the closing quote is missing"},
      {"NodeName=a Name=gpu", "Name: this is a line of gres.conf"},
      {"NodeName=a, b", "expected Key=Value, got 'b'"},
      {"NodeName=a[1-", "NodeName: bad hostlist"},
      {"NodeName=", "NodeName: the name is missing"},
      {"NodeName=n", "NodeName: the node 'n' is defined twice"},
      {"NodeSet=n Nodes=n", "NodeSet: the name 'n' is already in use"},
      {"PartitionName=p Nodes=m", "Nodes: no NodeName or NodeSet line defines 'm'"},
      {"SwitchName=s Switches=t", "Switches: the topology has no switch 't'"},
      {"SwitchName=s Switches=s", "SwitchName: 's' lies beneath itself"},
      {"SwitchName=s[1-2] Nodes=n", "SwitchName: must be one name"},
      {"NodeName=a Feature=x\u00a0CPUs=2", "NodeName: the line holds a no-break space"},
      {"Include absent.conf", "Include: there is no file 'absent.conf'"},
      {"NodeName=a\rNodeName=b", "a line ends in a bare CR"}};

  for (const auto& [line, cause] : cases)
    EXPECT_THAT(fault(fmt::format("NodeName=n \\\n CPUs=1\n{}\n", line)),
                StartsWith(fmt::format("slurm.conf:3: {}", cause)));
  EXPECT_THAT(fault("# nothing"), StartsWith("slurm.conf: it defines no node"));
}

TEST_F(Slurm, BlamesTheFileThatHoldsTheFault) {
  const auto fault_in = [](const std::string& file, const std::string& text) {
    write_file(file, text);
    return fault("Include nodes.conf\nNodeName=n");
  };

  EXPECT_THAT(fault_in("nodes.conf", "\nNodeName=DEFAULT CPUs=x"),
              StartsWith("nodes.conf:2: CPUs:"));
  EXPECT_EQ(fault_in("nodes.conf", "Include ./nodes.conf"),
            "nodes.conf:1: Include: './nodes.conf' includes itself");
  write_file("nodes.conf", "");
  EXPECT_EQ(fault_in("topology.conf", "BlockName=a\nBlockName=a"),
            "topology.conf:2: BlockName: 'a' is defined twice");
  EXPECT_THAT(fault_in("topology.conf", "BlockName=a\nSwitchName=b"), HasSubstr("only one of"));
  EXPECT_EQ(fault_in("gres.conf", "Name=gpu Count=3 File=/dev/nvidia[0-1]"),
            "gres.conf:1: Count: it is 3, but File names 2");
}

TEST_F(Slurm, RefusesASitePastTheLimits) {
  std::string chain = "SwitchName=s0 Nodes=n\n", includes;
  for (std::size_t level = 0; level < limits::machine_depth; ++level)
    chain += fmt::format("SwitchName=s{} Switches=s{}\n", level + 1, level);
  write_file("empty.conf", "");
  for (std::size_t file = 0; file < limits::slurm_files; ++file) includes += "Include empty.conf\n";

  EXPECT_THAT(fault("NodeName=n Feature=" + std::string(5000, 'x')), HasSubstr("too long"));
  EXPECT_THAT(fault(chain), HasSubstr("too deep"));
  EXPECT_THAT(fault(includes), HasSubstr("too large"));
  EXPECT_THAT(fault("NodeName=r[1-9999]n[1-9999]"),
              AllOf(StartsWith("slurm.conf:1: NodeName:"), HasSubstr("the limit is")));
  EXPECT_THAT(fault("NodeName=n Sockets=99999 CoresPerSocket=99999"),
              HasSubstr("too many vertices"));
}

}  // namespace
}  // namespace canopy::machine_views
