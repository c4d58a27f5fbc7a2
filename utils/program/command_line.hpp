// Reads a program's arguments by its tables of options, and lists those for --help.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace canopy {

class CommandLine {
 public:
  struct Arguments {
    // By their names in the tables. One that takes no value has "true".
    std::vector<std::pair<std::string, std::string>> options;
    std::vector<std::string> others;
    bool wants_help = false, wants_version = false;
  };

  // Each row has a `name`, in which a flag has - for _, a `value_name` and a `summary`. An option
  // with no value_name takes no value, and one with "BOOL" needs none.
  template <class... Tables>
  explicit CommandLine(const Tables&... tables) {
    const auto add = [&](const auto& table) {
      for (const auto& row : table) flags_.push_back({row.name, row.value_name, row.summary});
    };
    (add(tables), ...);
  }

  // Throws InputError.
  Arguments parse(const std::vector<std::string>& arguments) const;
  std::string describe() const;

 private:
  struct Flag {
    std::string_view name, value_name, summary;
  };
  auto description() const;

  std::vector<Flag> flags_;
};

// The value of a BOOL. Throws InputError.
bool parse_truth(std::string_view name, std::string_view value);

}  // namespace canopy
