// Which of hwloc's OS devices are GPUs and disks, and the ids that they get.
#pragma once

#include <map>

#include "graphs/hwloc/object.hpp"
#include "graphs/xml.hpp"
#include "resource/graph.hpp"

namespace canopy::hwloc {

struct Device {
  std::string_view type;  // gpu or storage
  std::int64_t id;
  Amount size = 1;
  Properties properties;
};

// Each card is there once. Throws InputError.
std::map<const Object*, Device> find_devices(const Object& machine, const XmlFile& xml);

}  // namespace canopy::hwloc
