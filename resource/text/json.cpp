#include "resource/text/json.hpp"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include "resource/text/document_builder.hpp"
#include "resource/text/file.hpp"
#include "resource/text/names.hpp"

namespace canopy {
namespace {

// RapidJSON undoes escapes in place, in the document's copy of the text, so no string is copied
// again. Lines are counted in the original.
class JsonParser : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonParser> {
 public:
  explicit JsonParser(Source source)
      : file_(source.name),
        text_(without_bom(source.text)),
        next_newline_(text_.find('\n')),
        builder_(source),
        stream_(builder_.keep(text_).data()) {}

  std::variant<Document, InputError> parse() {
    constexpr unsigned flags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag;
    const rapidjson::ParseResult result = rapidjson::Reader().Parse<flags>(stream_, *this);
    const std::size_t stop = result ? stream_.Tell() : result.Offset();
    if (stop < text_.size() && text_[stop] == '\0') return bad_syntax(stop, "it holds a NUL byte");
    if (result || result.Code() == rapidjson::kParseErrorDocumentEmpty) return builder_.finish();
    if (stop >= text_.size()) return bad_syntax(stop, "the text ends too early");
    std::string cause = lower_case(rapidjson::GetParseError_En(result.Code()));
    if (cause.ends_with('.')) cause.pop_back();
    return bad_syntax(stop, cause);
  }

  bool Null() {
    here().add(Value());
    return true;
  }
  bool Bool(bool truth) { return scalar(truth ? "true" : "false", false); }
  bool RawNumber(const char* text, unsigned size, bool) { return scalar({text, size}, false); }
  bool String(const char* text, unsigned size, bool) { return scalar({text, size}, true); }
  bool Key(const char* text, unsigned size, bool) {
    here().add_key({text, size});
    return true;
  }
  bool StartObject() {
    here().open_map();
    return true;
  }
  bool StartArray() {
    here().open_list();
    return true;
  }
  bool EndObject(unsigned) { return close(); }
  bool EndArray(unsigned) { return close(); }

 private:
  DocumentBuilder& here() {
    builder_.set_line(line_at(stream_.Tell()));
    return builder_;
  }
  bool scalar(std::string_view text, bool quoted) {
    here().add(DocumentBuilder::scalar(text, quoted));
    return true;
  }
  bool close() {
    builder_.close();
    return true;
  }

  // Offsets never fall from one call to the next.
  std::size_t line_at(std::size_t offset) {
    for (; next_newline_ < offset; ++line_) next_newline_ = text_.find('\n', next_newline_ + 1);
    return line_;
  }
  InputError bad_syntax(std::size_t offset, const std::string& cause) {
    return {file_, line_at(offset), "not valid JSON: " + cause};
  }

  std::string_view file_, text_;
  std::size_t next_newline_, line_ = 1;
  DocumentBuilder builder_;
  rapidjson::InsituStringStream stream_;
};

}  // namespace

std::variant<Document, InputError> parse_json(Source source) { return JsonParser(source).parse(); }

Document read_json(Source source) {
  auto parsed = parse_json(source);
  if (const auto* error = std::get_if<InputError>(&parsed)) throw InputError(*error);
  return std::get<Document>(std::move(parsed));
}

}  // namespace canopy
