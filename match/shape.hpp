// The resources of a jobspec on one line (Flux RFC 46): "node=2/slot=4/[core=8;gpu]".
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "match/jobspec.hpp"
#include "resource/error.hpp"

namespace canopy {

// The jobspec is named by the text itself, and its entries have columns in place of lines. So an
// InputError, from here or from the matcher, reads "node=2/slot/cores:13: cause".
Jobspec read_shape(std::string_view text);

// As read_shape() reads it.
std::string shape_text(const std::vector<JobspecEntry>& resources);
// One entry's type and count, as in "gpu=0.5".
std::string type_and_count(const JobspecEntry& entry);

// Such an error, taken apart to be shown to a person.
struct ShapeFault {
  std::string cause;
  std::string picture;  // two lines: the shape, and a mark under the fault
};
// Nothing if the error is not about this shape.
std::optional<ShapeFault> fault_in(std::string_view shape, const InputError& error);

// A job holds only what lies in a slot or is exclusive. For resources that hold nothing, such as
// node=2/core=4, this gives those that were most likely meant, and for any others nothing.
std::optional<std::vector<JobspecEntry>> made_to_hold(const std::vector<JobspecEntry>& resources);

}  // namespace canopy
