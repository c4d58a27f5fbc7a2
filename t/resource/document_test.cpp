#include "resource/text/document.hpp"

#include <gmock/gmock.h>

#include "resource/limits.hpp"
#include "t/complaint.hpp"

namespace canopy {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

Document yaml(const std::string& text) { return read_yaml({"f", text}); }
Document json(const std::string& text) { return read_json({"f", text}); }
std::string yaml_complaint(const std::string& text) {
  return complaint_of([&] { yaml(text); });
}
std::string json_complaint(const std::string& text) {
  return complaint_of([&] { json(text); });
}

std::string outline(const Value& value) {
  if (value.is_null()) return "~";
  if (value.is_scalar()) return std::string(value.text());
  std::string text;
  for (const Value& child : value.is_map() ? value.members() : value.items())
    text += " " + std::string(child.key()) + (value.is_map() ? "=" : "") + outline(child);
  return value.is_map() ? "{" + text + " }" : "[" + text + " ]";
}
std::string outline(const std::string& text) { return outline(yaml(text).root()); }

TEST(Document, IsTheSameFromJsonAndFromYamlHoweverItWasSaved) {
  for (const char* text : {
           R"({"a": [1, null], "b": {"c": true}})",
           "\xEF\xBB\xBF{\r\n\t\"a\": [1, null],\r\n\t\"b\": {\"c\": true}}\r\n",
           "{a: [1, ~], b: {c: true},}",
           "a:\n  - 1\n  -\nb:\n  c: true",
           "\xEF\xBB\xBF# note\r\na: [1, null]\r\nb:\r\n  c: true\r\n",
           "# note\ra: [1, null]\rb:\r  c: true\r",
           "---\na: [1, null]\nb: {c: true}\n---\n",
       })
    EXPECT_EQ(outline(text), "{ a=[ 1 ~ ] b={ c=true } }") << text;
}

TEST(Document, WithNothingInItIsNull) {
  EXPECT_TRUE(json(" \n").root().is_null());
  EXPECT_TRUE(yaml("# nothing\n").root().is_null());
}

TEST(Document, KnowsTheLineOfEachKeyAndItem) {
  for (const char* text : {"{\n\"a\":\n[\"x\\ny\",\n\n2]}", "\na:\n- \"x\\ny\"\n\n- 2"}) {
    const Document document = yaml(text);
    const Value& list = document.root().required("a");
    EXPECT_EQ(list.line(), 2) << text;
    EXPECT_EQ(list.items()[0].line(), 3) << text;
    EXPECT_EQ(list.items()[1].line(), 5) << text;
  }
}

TEST(Document, KeepsNumbersAsWrittenAndKnowsWhatWasQuoted) {
  for (const char* text : {R"([0.250, "7"])", "- 0.250\n- '7'"}) {
    const Document document = yaml(text);
    const auto items = document.root().items();
    EXPECT_EQ(items[0].text(), "0.250");
    EXPECT_FALSE(items[0].is_quoted());
    EXPECT_TRUE(items[1].is_quoted());
  }
}

TEST(Document, RefusesARepeatedKeyInAMapOfAnySize) {
  std::string many;
  for (int i = 0; i < 100; ++i) many += "k" + std::to_string(i) + ": 0\n";

  EXPECT_EQ(json_complaint("{\"a\": 1,\n\"a\": 2}"),
            "f:2: the key 'a' is given twice, first on line 1");
  EXPECT_EQ(yaml_complaint(many + "k7: 1"), "f:101: the key 'k7' is given twice, first on line 8");
}

TEST(Document, RefusesNestingPastTheLimit) {
  const auto nest = [](std::size_t depth) { return repeated("[", depth) + repeated("]", depth); };

  EXPECT_EQ(json_complaint(nest(limits::document_depth)), "accepted");
  EXPECT_THAT(json_complaint(nest(limits::document_depth + 1)), HasSubstr("nesting passes"));
  EXPECT_EQ(yaml_complaint(repeated("- ", limits::document_depth)), "accepted");
  EXPECT_THAT(yaml_complaint(repeated("- ", 100'000)), HasSubstr("nesting passes"));
  EXPECT_THAT(yaml_complaint("- &deep " + nest(limits::document_depth - 1) + "\n- [*deep]"),
              StartsWith("f:2: nesting passes"));
}

TEST(Document, RefusesTooManyValuesAndTooMuchYaml) {
  EXPECT_THAT(json_complaint("[" + repeated("0,", limits::document_values) + "0]"),
              HasSubstr("passes the limit of 2000000 values"));
  EXPECT_THAT(yaml_complaint(repeated("#", limits::yaml_bytes + 1)), HasSubstr("bytes for YAML"));
}

TEST(Json, SaysWhereItsSyntaxIsBad) {
  EXPECT_THAT(json_complaint("{\n\"a\" 1}"), StartsWith("f:2: not valid JSON: missing a colon"));
  EXPECT_EQ(json_complaint("{\"a\": [1,\n"), "f:2: not valid JSON: the text ends too early");
  EXPECT_EQ(json_complaint(std::string("{}\0{}", 5)), "f:1: not valid JSON: it holds a NUL byte");
  EXPECT_THAT(complaint_of([] { read_yaml({"f.json", "{\"a\" 1"}); }), HasSubstr("not valid JSON"));
}

TEST(Yaml, ResolvesAliases) {
  EXPECT_EQ(outline("a: &list [1, &two 2]\nb: *list\nc: *two"), "{ a=[ 1 2 ] b=[ 1 2 ] c=2 }");
}

TEST(Yaml, MergesMapsWithOwnKeysFirstAndThenEarlierMaps) {
  EXPECT_EQ(outline("- &x {a: 1, b: 1}\n- &y {b: 2, c: 2}\n- {<<: [*x, *y], a: 3}\n- {<<: *y}"),
            "[ { a=1 b=1 } { b=2 c=2 } { a=3 b=1 c=2 } { b=2 c=2 } ]");
  EXPECT_EQ(yaml_complaint("<<: 3"), "f:1: << must be a map, got '3'");
}

TEST(Yaml, RefusesAnAliasInsideItself) {
  EXPECT_EQ(yaml_complaint("a: &loop\n  b: *loop"),
            "f:2: an alias lies inside the value that it names");
}

TEST(Yaml, RefusesAliasesThatMultiplyPastTheLimit) {
  std::string text = "- &a [x]\n";
  for (int i = 0; i < 32; ++i) text += i % 2 == 0 ? "- &b [*a, *a]\n" : "- &a [*b, *b]\n";

  EXPECT_THAT(yaml_complaint(text), HasSubstr("aliases expand past the limit"));
}

TEST(Yaml, NamesTheCauseOfBadSyntax) {
  EXPECT_EQ(yaml_complaint("a:\n\t- 1"), "f:2: not valid YAML: indent with spaces, not tabs");
  EXPECT_EQ(yaml_complaint("a:\u00A01\nb: 2"),
            "f:1: not valid YAML: a no-break space in 'a:\\u00a01'");
  EXPECT_EQ(yaml_complaint("a: 1\n---\nb: 2"),
            "f:3: more text follows the end of the YAML document");
  EXPECT_EQ(yaml_complaint("[a]: 1"), "f:1: a key must be text, not a list or a map");
  EXPECT_EQ(yaml_complaint(","), "f:1: not valid YAML: stray punctuation");
}

TEST(Value, ReadsDecimalIntegersAndThreeSpellingsOfABoolean) {
  const Document document = yaml("{a: 010, b: True, c: FALSE}");

  EXPECT_EQ(document.root().required("a").integer(), 10);
  EXPECT_TRUE(document.root().required("b").boolean());
  EXPECT_FALSE(document.root().required("c").boolean());
}

TEST(Value, SaysWhatItShouldHaveBeen) {
  const Document document = yaml("count: two\nwith:\n  - 5");
  const Value &root = document.root(), &count = root.required("count");
  const Value& item = root.required("with").items()[0];

  EXPECT_EQ(complaint_of([&] { count.integer(1); }),
            "f:1: count must be a positive integer, got 'two'");
  EXPECT_EQ(complaint_of([&] { count.boolean(); }), "f:1: count must be true or false, got 'two'");
  EXPECT_EQ(complaint_of([&] { item.integer(1, 4); }),
            "f:3: an item of with must be an integer from 1 to 4, got '5'");
  EXPECT_EQ(complaint_of([&] { root.items(); }), "f:1: the document must be a list, got a map");
  EXPECT_EQ(complaint_of([&] { root.required("type"); }), "f:1: the document lacks the key 'type'");
  EXPECT_EQ(complaint_of([&] {
              root.allow_only({"count", "width"});
            }),
            "f:2: unknown key 'with'; did you mean 'width'? (known: count, width)");
}

}  // namespace
}  // namespace canopy
