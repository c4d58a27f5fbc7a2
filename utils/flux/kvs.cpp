#include "utils/flux/kvs.hpp"

#include <fmt/core.h>

#include <boost/beast/core/detail/base64.hpp>

#include "utils/flux/payload.hpp"

namespace canopy::flux {
namespace {

namespace base64 = boost::beast::detail::base64;

void append_base64(std::string_view bytes, std::string& out) {
  const std::size_t start = out.size();
  out.resize(start + base64::encoded_size(bytes.size()));
  base64::encode(out.data() + start, bytes.data(), bytes.size());
}

void write_namespace(JsonWriter& json) {
  json.key("namespace").string("primary");
  json.key("flags").integer(0);
}

}  // namespace

std::string key_of(JobRecord record) {
  const auto quarter = [id = number_of(record.job)](int index) {
    return id >> 16 * index & 0xFFFF;
  };
  return fmt::format("job.{:04x}.{:04x}.{:04x}.{:04x}.{}", quarter(3), quarter(2), quarter(1),
                     quarter(0), record.name);
}

void look_up(Broker& broker, JobRecord record, Broker::Handler handler) {
  const auto write_request = [&](JsonWriter& json) {
    json.key("key").string(key_of(record));
    write_namespace(json);
  };
  broker.ask("kvs.lookup", payload_with(write_request), std::move(handler));
}

std::string value_in(const Message& response) {
  const Document document = read_json(source_of(response));
  const std::string_view data = document.root().required("val").required("data").text();
  std::string bytes(data.size(), '\0');
  bytes.resize(base64::decode(bytes.data(), data.data(), data.size()).first);
  return bytes;
}

// Each value is a tree object of Flux RFC 11.
void commit(Broker& broker, std::span<const std::pair<JobRecord, std::string>> values,
            Broker::Handler handler) {
  const auto write_request = [&](JsonWriter& json) {
    write_namespace(json);
    json.key("ops").list(values, [&](const auto& value) {
      json.object([&] {
        json.key("key").string(key_of(value.first));
        json.key("flags").integer(0);
        json.key("dirent").object([&] {
          json.key("ver").integer(1);
          json.key("type").string("val");
          json.key("data").plain_string(
              [&](std::string& out) { append_base64(value.second, out); });
        });
      });
    });
  };
  broker.ask("kvs.commit", payload_with(write_request), std::move(handler));
}

}  // namespace canopy::flux
