#include "utils/program/command_line.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <sstream>

#include "resource/error.hpp"
#include "resource/text/quote.hpp"

namespace canopy {
namespace {

namespace po = boost::program_options;

std::string flag_for(std::string_view name) {
  return boost::replace_all_copy(std::string(name), "_", "-");
}

}  // namespace

auto CommandLine::description() const {
  constexpr unsigned width = 100;
  po::options_description all("Options, with their defaults", width);
  for (const auto& [name, value_name, summary] : flags_) {
    if (value_name.empty()) {
      all.add_options()(flag_for(name).c_str(), summary.data());
      continue;
    }
    auto* const value = po::value<std::string>()->value_name(value_name.data());
    if (value_name == "BOOL") value->implicit_value("true");
    all.add_options()(flag_for(name).c_str(), value, summary.data());
  }
  all.add_options()("version", "Print the version")("help,h", "Print this text");
  return all;
}

CommandLine::Arguments CommandLine::parse(const std::vector<std::string>& arguments) const try {
  const po::options_description all = description();
  const po::parsed_options parsed = po::command_line_parser(arguments).options(all).run();
  Arguments result;
  for (const po::option& given : parsed.options) {
    const std::string value = given.value.empty() ? "true" : given.value.front();
    result.wants_help |= given.string_key == "help";
    result.wants_version |= given.string_key == "version";
    if (given.string_key.empty()) result.others.push_back(value);
    for (const Flag& flag : flags_)
      if (flag_for(flag.name) == given.string_key) result.options.emplace_back(flag.name, value);
  }
  return result;
} catch (const po::error& error) {
  throw InputError(error.what());
}

std::string CommandLine::describe() const {
  std::ostringstream text;
  text << description();
  return text.str();
}

bool parse_truth(std::string_view name, std::string_view value) {
  if (value != "true" && value != "false")
    throw InputError(std::string(name) + " must be true or false, got " + quote(value));
  return value == "true";
}

}  // namespace canopy
