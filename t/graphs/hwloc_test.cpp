#include <boost/algorithm/string/replace.hpp>
#include <random>

#include "t/graphs/machine_views.hpp"

namespace canopy::machine_views {
namespace {

using boost::replace_all_copy;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::StartsWith;

std::string workstation_with(const std::string& from, const std::string& to) {
  return replace_all_copy(sample_text("workstation.xml"), from, to);
}

std::string object(const std::string& type, const std::string& cpus, const std::string& inside = "",
                   const std::string& more = "") {
  return "<object type='" + type + "' cpuset='" + cpus + "' nodeset='0x1' " + more + ">" + inside +
         "</object>";
}

std::string core(const std::string& cpus) { return object("Core", cpus, object("PU", cpus)); }

std::string device(const std::string& name, int type, const std::string& inside = "") {
  return "<object type='OSDev' name='" + name + "' osdev_type='" + std::to_string(type) + "'>" +
         inside + "</object>";
}

std::string card(const std::string& devices) {
  return "<object type='PCIDev'>" + devices + "</object>";
}

std::string topology(const std::string& version, const std::string& inside) {
  return "<topology" + (version.empty() ? "" : " version='" + version + "'") + ">" + inside +
         "</topology>";
}

std::vector<std::int64_t> gpu_ids(const std::string& devices, const std::string& version = "2.0") {
  const std::string machine = object("Machine", "0x1", core("0x1") + devices);
  return each("gpu", load("n.xml", topology(version, machine)), &Graph::id);
}

TEST(Hwloc, PutsOrdinaryChildrenBeforeMemoryAndDevices) {
  EXPECT_EQ(outline(load_sample("workstation.xml")),
            "cluster0(bench07(socket0(core0(pu0) core1(pu1) numanode0 gpu1) "
            "socket1(core2(pu2) core3(pu3) numanode1 gpu0) storage6))");
}

TEST(Hwloc, NamesAndRanksTheNodeAlone) {
  const Graph graph = load_sample("workstation.xml");
  const VertexId node = vertex_at(graph, "/cluster0/bench07");

  EXPECT_EQ(graph.kind(node).basename, "bench");
  EXPECT_EQ(graph.id(node), 7);
  EXPECT_EQ(graph.rank(node), 0);
  EXPECT_THAT(each("gpu", graph, &Graph::rank), ElementsAre(-1, -1));
}

TEST(Hwloc, GivesNoIdToAHostNumberPast63Bits) {
  const Graph graph = load("w.xml", workstation_with("bench07", "n99999999999999999999"));

  EXPECT_EQ(graph.id(vertex_at(graph, "/cluster0/n99999999999999999999")), -1);
}

TEST(Hwloc, MovesChildrenUpPastWhatTheAllowlistOmits) {
  EXPECT_EQ(outline(load_sample("workstation.xml", {"cluster,node, core,gpu"})),
            "cluster0(bench07(core0 core1 gpu1 core2 core3 gpu0))");
  EXPECT_EQ(outline(load_sample("workstation.xml", {"socket"})), "cluster0(socket0 socket1)");
}

TEST(Hwloc, RefusesASlipInTheAllowlist) {
  EXPECT_THAT(refusal("w.xml", sample_text("workstation.xml"), {"node,cores"}),
              HasSubstr("did you mean 'core'"));
}

TEST(Hwloc, CountsACardByItsPreferredDriver) {
  EXPECT_THAT(each("gpu", load("w.xml", workstation_with("cuda", "other")), &Graph::id),
              ElementsAre(0, 1));
  EXPECT_THAT(each("gpu", load("w.xml", workstation_with("cuda", "rsmi")), &Graph::id),
              ElementsAre(1, 0));
}

TEST(Hwloc, CountsACardThatOnlyNvmlListsButNotTheConsole) {
  EXPECT_THAT(gpu_ids(card(device("card0", 1)) + card(device("card1", 1) + device("nvml3", 1))),
              ElementsAre(3));
}

TEST(Hwloc, CountsACardWithTilesOnce) {
  const std::string tiled = device("ze1", 5, device("ze1.0", 5) + device("ze1.1", 5));

  EXPECT_THAT(gpu_ids(card(device("opencl0d0", 5) + tiled)), ElementsAre(1));
}

TEST(Hwloc, CountsEachCardOnceInAFileWithoutPciDevices) {
  EXPECT_THAT(gpu_ids(device("nvml0", 1) + device("cuda0", 5) + device("opencl0d0", 5) +
                      device("rsmi1", 1)),
              ElementsAre(0, 1));
}

TEST(Hwloc, GivesEachGpuAnIdOfItsOwnAndLeavesCudaItsNumbers) {
  EXPECT_THAT(gpu_ids(card(device("nvml0", 1)) + card(device("rsmi0", 1)) +
                      card(device("cuda0", 5)) + card(device("cuda1", 5))),
              ElementsAre(3, 2, 0, 1));
}

TEST(Hwloc, ReadsTheDeviceMasksAndTheHostOfFormat3) {
  const std::string devices = card(device("nvml0", 12)) + card(device("card0", 4)) +
                              device("sda", 1, "<info name='Size' value='3000000KiB'/>");
  const std::string text = topology("3.0", object("Machine", "0x1", core("0x1") + devices) +
                                               "<info name='HostName' value='a&gt;1'/>");

  EXPECT_EQ(outline(load("n.xml", text)), "cluster0(a>1(core0(pu0 numanode0) gpu0 storage2))");
}

TEST(Hwloc, PutsANumaNodeOfFormat1BesideItsCores) {
  const std::string left = object("NUMANode", "0x3", core("0x1") + core("0x2"));
  const std::string right = object("NUMANode", "0xc", core("0x4") + core("0x8"));
  const std::string socket = object("Socket", "0xf", left + right);

  EXPECT_EQ(outline(load("n.xml", topology("", object("Machine", "0xf", socket)),
                         {"socket,group,numanode,core"})),
            "cluster0(socket0(group0(core0 core1 numanode0) group1(core2 core3 numanode1)))");
}

TEST(Hwloc, KeepsOnlyTheCachesThatAddStructure) {
  const auto pair = [](const std::string& both, const std::string& one, const std::string& other) {
    return object("L2Cache", both,
                  object("L1Cache", one, core(one)) + object("L1Cache", other, core(other)),
                  "cache_size='2048'");
  };
  const std::string cores = pair("0xc", "0x4", "0x8") + pair("0x3", "0x1", "0x2");
  const Graph graph =
      load("n.xml", topology("2.0", object("Machine", "0xf", object("L3Cache", "0xf", cores))),
           {"L1cache,L2cache,L3cache,core"});

  EXPECT_EQ(outline(graph), "cluster0(L2cache0(core0 core1) L2cache1(core2 core3))");
  EXPECT_EQ(graph.kind(vertex_at(graph, "/cluster0/L2cache1")).size, 2);
}

TEST(Hwloc, LeavesOutTheCpusThatAreNotAllowed) {
  const std::string text = workstation_with("allowed_cpuset=\"0xf\"", "allowed_cpuset=\"0xd\"");

  EXPECT_EQ(outline(load("w.xml", text, {"socket,core"})),
            "cluster0(socket0(core0) socket1(core1 core2))");
}

TEST(Hwloc, CountsEveryPartitionThatOneDriverLists) {
  EXPECT_THAT(each("gpu", load("w.xml", workstation_with("opencl0d", "cuda1")), &Graph::id),
              ElementsAre(10, 1, 11, 0));
}

TEST(Hwloc, PassesOverADeviceOfUnknownType) {
  EXPECT_THAT(gpu_ids(card(device("cuda0", 99))), ElementsAre());
}

TEST(Hwloc, KeepsOnlyDisksOfKnownSize) {
  const Graph graph = load_sample("workstation.xml");

  ASSERT_THAT(each("storage", graph, &Graph::properties),
              ElementsAre(ElementsAre(Pair("LinuxDeviceID", "259:0"))));
  EXPECT_EQ(graph.kind(vertex_at(graph, "/cluster0/bench07/storage6")).size, 1875);
}

TEST(Hwloc, ReadsTheSizeOfADiskWithItsUnitOrRefusesIt) {
  const Graph graph = load("w.xml", workstation_with("1875374424", "1875374424KiB"));

  EXPECT_EQ(graph.kind(vertex_at(graph, "/cluster0/bench07/storage6")).size, 1875);
  EXPECT_EQ(refusal("w.xml", workstation_with("1875374424", "big")),
            "w.xml:39: the Size of a disk must be a number of KiB, got 'big'");
}

TEST(Hwloc, ReadsAByteOrderMarkAndCrlf) {
  EXPECT_EQ(outline(load("w.xml", "\xEF\xBB\xBF" + workstation_with("\n", "\r\n"))),
            outline(load_sample("workstation.xml")));
}

TEST(Hwloc, RefusesDamagedFiles) {
  EXPECT_EQ(refusal("w.xml", ""), "w.xml: the file is empty");
  EXPECT_THAT(refusal("w.xml", workstation_with("</topology>", "")), HasSubstr("broken XML"));
  EXPECT_EQ(refusal("w.xml", workstation_with(" cpuset=\"0x3\"", "")),
            "w.xml:7: the 'Package' object has no cpuset");
  EXPECT_THAT(refusal("w.xml", workstation_with("\"0xc\"", "\"0xg\"")),
              StartsWith("w.xml:23: complete_cpuset must be a mask"));
  EXPECT_THAT(refusal("w.xml", workstation_with("\"Core\"", "\"Cord\"")),
              StartsWith("w.xml:9: unknown type of object 'Cord'; did you mean 'Core'?"));
  EXPECT_EQ(refusal("w.xml", workstation_with("\"OSDev\" name=\"cuda1\"", "\"Core\"")),
            "w.xml:18: a Core cannot lie in a PCIDev");
  EXPECT_EQ(refusal("w.xml", topology("2.0", "")), "w.xml:1: the topology has no object");
  EXPECT_EQ(refusal("w.xml", topology("2.0", object("Machine", "0x1"))),
            "w.xml:1: the machine has no PU that is allowed");
}

TEST(Hwloc, LoadsOrNamesTheLineWhateverValueIsInTheWrongPlace) {
  const std::string sound = sample_text("workstation.xml");
  std::mt19937 random(1);
  const auto some_value = [&] {
    const std::size_t start = sound.find("=\"", 200 + random() % (sound.size() - 300)) + 2;
    return std::pair(start, sound.find('"', start) - start);
  };
  for (int i = 0; i < 2000; ++i) {
    const auto [to, old_size] = some_value();
    const auto [from, size] = some_value();
    EXPECT_THAT(refusal("w.xml", std::string(sound).replace(to, old_size, sound, from, size)),
                testing::MatchesRegex("the machine loads|w.xml:[0-9]+: .*"));
  }
}

TEST(Hwloc, SaysHowToConvertANewerFormat) {
  EXPECT_THAT(refusal("w.xml", workstation_with("version=\"2.0\"", "version=\"9.0\"")),
              HasSubstr("--export-xml-flags v2"));
}

}  // namespace
}  // namespace canopy::machine_views
