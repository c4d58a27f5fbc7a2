// grug2dot draws a GRUG recipe: NAME.graphml becomes NAME.dot.
#include <boost/program_options.hpp>
#include <filesystem>
#include <iostream>

#include "graphs/grug/picture.hpp"
#include "resource/error.hpp"
#include "resource/limits.hpp"
#include "resource/text/file.hpp"
#include "resource/text/quote.hpp"

namespace canopy {
namespace {

namespace options = boost::program_options;

constexpr std::string_view usage = "Usage: grug2dot [-m] NAME.graphml";

void draw(const std::string& file, RecipeDetail detail) {
  const InputProtection protection;
  const std::string picture = std::filesystem::path(file).replace_extension(".dot");
  const std::string text = read_file(file, limits::machine_xml_bytes);
  write_file(picture, recipe_as_dot(read_recipe({file, text}), detail));
}

void run(int argc, char** argv) {
  options::options_description shown("Options"), all;
  shown.add_options()("more,m", "show the attributes of nodes and edges");
  shown.add_options()("version", "print the version");
  shown.add_options()("help,h", "print this help");
  all.add(shown).add_options()("recipe", options::value<std::string>());
  options::positional_options_description positional;
  positional.add("recipe", 1);
  options::variables_map given;
  store(options::command_line_parser(argc, argv).options(all).positional(positional).run(), given);

  if (given.contains("help"))
    std::cerr << usage << "\nWrites a GRUG recipe to NAME.dot, for Graphviz.\n\n" << shown;
  else if (given.contains("version"))
    std::cout << "grug2dot (Canopy) " CANOPY_VERSION "\n";
  else if (given.contains("recipe"))
    draw(given["recipe"].as<std::string>(),
         given.contains("more") ? RecipeDetail::attributes : RecipeDetail::outline);
  else
    throw InputError("no recipe is given. " + std::string(usage));
}

}  // namespace
}  // namespace canopy

int main(int argc, char** argv) {
  try {
    canopy::run(argc, argv);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "ERROR: " << canopy::printable(error.what()) << '\n';
    return 1;
  }
}
