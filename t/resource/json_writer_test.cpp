#include "resource/text/json_writer.hpp"

#include <gtest/gtest.h>

namespace canopy {
namespace {

std::string sample(bool is_compact) {
  std::string text;
  JsonWriter json(text, is_compact);
  json.object([&] {
    json.key("none").list([] {});
    json.key(std::string_view("a\"b")).list([&] {
      json.integer(-1);
      json.object([&] { json.key("up").boolean(true); });
      json.string("x, y");
    });
  });
  return text;
}

TEST(JsonWriter, PutsABlankAfterEachCommaAndColonUnlessItIsCompact) {
  EXPECT_EQ(sample(false), R"({"none": [], "a\"b": [-1, {"up": true}, "x, y"]})");
  EXPECT_EQ(sample(true), R"({"none":[],"a\"b":[-1,{"up":true},"x, y"]})");
}

}  // namespace
}  // namespace canopy
