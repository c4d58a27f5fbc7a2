// Numbers, quoting and the look-up of names.
#include <gmock/gmock.h>

#include "resource/text/names.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"
#include "t/complaint.hpp"

namespace canopy {
namespace {

std::string as_json(std::string_view text) {
  std::string out;
  append_json_string(text, out);
  return out;
}

TEST(Integer, IsTheWholeTextInDecimal) {
  EXPECT_EQ(parse_integer("010"), 10);
  EXPECT_EQ(parse_integer("-9223372036854775808"), INT64_MIN);
  for (const char* text : {"", " 1", "1x", "0x1", "1.0", "9223372036854775808"})
    EXPECT_EQ(parse_integer(text), std::nullopt) << text;
  EXPECT_EQ(parse_digits("-0"), std::nullopt);
}

TEST(JsonString, EscapesQuotesAndControlsAndKeepsOtherText) {
  EXPECT_EQ(as_json("a\"b\\c\n\x01/nœud"), R"("a\"b\\c\n\u0001/nœud")");
}

TEST(JsonString, ReplacesEachByteThatIsNotUtf8) {
  EXPECT_EQ(as_json("n\xE9z\xC0\x80\xE2"), "\"n\uFFFDz\uFFFD\uFFFD\uFFFD\"");
}

TEST(Quote, ShowsWhatCannotBeSeenOnOneLine) {
  EXPECT_EQ(quote("a\n\x1B\xFF\u200Bé"), R"('a\n\u001b\xff\u200bé')");
}

TEST(Quote, CutsLongTextBetweenCharacters) {
  EXPECT_EQ(quote(repeated("é", 1000)), "'" + repeated("é", 50) + "...'");
}

TEST(NearestName, ForgivesCaseAndAFewSlips) {
  const std::string_view known[] = {"core", "node", "exclusive"};

  EXPECT_EQ(nearest_name("cores", known), "core");
  EXPECT_EQ(nearest_name("ndoe", known), "node");
  EXPECT_EQ(nearest_name("EXCLUSIV", known), "exclusive");
  EXPECT_EQ(nearest_name("gpu", known), std::nullopt);
}

TEST(RowNamed, FindsTheRowOrListsTheNames) {
  const struct {
    std::string_view name;
  } table[] = {{"high"}, {"low"}};

  EXPECT_EQ(&row_named(table, "low", "policy"), &table[1]);
  EXPECT_EQ(complaint_of([&] { row_named(table, "lo", "policy"); }),
            "unknown policy 'lo'; did you mean 'low'? (known: high, low)");
}

}  // namespace
}  // namespace canopy
