#include "graphs/hwloc/devices.hpp"

#include <algorithm>
#include <set>

#include "graphs/hwloc/topology.hpp"
#include "resource/text/hostlist.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"

namespace canopy::hwloc {
namespace {

// The drivers that number their devices, by preference. Any other comes last.
constexpr std::string_view drivers[] = {"cuda", "rsmi", "ze", "opencl", "nvml"};
constexpr Amount kilobytes_per_gb = 1'000'000;

std::string_view name_of(const Object& device) { return device.element.attribute("name").value(); }

// "opencl" for opencl0d1.
std::string_view driver_of(const Object& device) {
  const std::string_view name = name_of(device);
  return {name.begin(), std::ranges::find_if(name, is_digit)};
}

std::size_t preference(const Object* device) {
  return std::ranges::find(drivers, driver_of(*device)) - std::begin(drivers);
}

// An osdev_type, which is a number up to format 2 and a bit of a mask from format 3 on.
struct DeviceType {
  unsigned number, bit;
};
constexpr DeviceType disk{0, 1}, graphics{1, 4}, dma{4, 64}, coprocessor{5, 8};

class DeviceFinder {
 public:
  explicit DeviceFinder(const XmlFile& xml) : xml_(xml) {}

  std::map<const Object*, Device> find(const Object& machine) && {
    visit(machine);
    // Format 1 gives the graph that Fluxion gives, in which two drivers can both have a gpu0.
    if (format_ > 1) make_gpu_ids_unique();
    return std::move(devices_);
  }

 private:
  bool is(const Object& object, DeviceType type) const {
    const unsigned given = object.element.attribute("osdev_type").as_uint();
    return object.is("OSDev") && (format_ >= 3 ? (given & type.bit) != 0 : given == type.number);
  }

  // The other graphics devices, such as card0, are also there for a server's console.
  bool is_gpu(const Object& object) const {
    return is(object, coprocessor) ||
           (is(object, graphics) && preference(&object) < std::size(drivers));
  }

  void visit(const Object& object) {
    for (const Object& child : object.children) visit(child);
    const std::string_view driver = preferred_driver(object);
    for (const Object& child : object.io) {
      if (is_gpu(child) && counts(child, object, driver)) add_gpu(child);
      if (is(child, disk)) add_disk(child);
      if (child.is("OSDev") && !is(child, dma)) ++logical_index_;
      visit(child);
    }
  }

  std::string_view preferred_driver(const Object& parent) const {
    const Object* best = nullptr;
    for (const Object& device : parent.io)
      if (is_gpu(device) && (!best || preference(&device) < preference(best))) best = &device;
    return best ? driver_of(*best) : "";
  }

  // A card is listed once by each driver that sees it, and its tiles are listed beneath it. In a
  // file without PCI devices the cards lie side by side, and only OpenCL and NVML repeat others.
  bool counts(const Object& gpu, const Object& parent, std::string_view preferred) const {
    if (is_gpu(parent)) return false;
    const std::string_view driver = driver_of(gpu);
    return driver == preferred || (!parent.is("PCIDev") && driver != "opencl" && driver != "nvml");
  }

  void add_gpu(const Object& gpu) {
    const bool is_numbered = preference(&gpu) < std::size(drivers);
    const auto number = is_numbered ? split_host_name(name_of(gpu)).number : std::nullopt;
    devices_[&gpu] = {"gpu", number.value_or(logical_index_)};
    gpus_.push_back(&gpu);
  }

  void add_disk(const Object& device) {
    const std::string_view size = info(device.element, "Size").as_string("0");
    const std::string_view digits(size.begin(), std::ranges::find_if_not(size, is_digit));
    const std::string_view unit = size.substr(digits.size());
    const auto kilobytes = parse_digits(digits);
    if (!kilobytes || (!unit.empty() && unit != "KiB" && unit != "kB" && unit != "KB"))
      xml_.fail(device.element, "the Size of a disk must be a number of KiB, got " + quote(size));
    if (*kilobytes == 0) return;
    devices_[&device] = {
        "storage",
        logical_index_,
        *kilobytes / kilobytes_per_gb,
        {{"LinuxDeviceID", info(device.element, "LinuxDeviceID").as_string("-1")}}};
  }

  // Each driver counts from 0. The preferred one keeps its numbers, and the cards that lose theirs
  // take the lowest that are free.
  void make_gpu_ids_unique() {
    std::ranges::stable_sort(gpus_, {}, preference);
    std::set<std::int64_t> taken;
    std::vector<Device*> losers;
    for (const Object* gpu : gpus_)
      if (Device& device = devices_[gpu]; !taken.insert(device.id).second)
        losers.push_back(&device);
    for (std::int64_t next = 0; Device * device : losers) {
      while (taken.contains(next)) ++next;
      device->id = next++;
    }
  }

  const XmlFile& xml_;
  int format_ = format_of(xml_);
  std::int64_t logical_index_ = 0;  // of the next OS device
  std::map<const Object*, Device> devices_;
  std::vector<const Object*> gpus_;
};

}  // namespace

std::map<const Object*, Device> find_devices(const Object& machine, const XmlFile& xml) {
  return DeviceFinder(xml).find(machine);
}

}  // namespace canopy::hwloc
