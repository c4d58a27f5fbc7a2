#include "utils/engine/state/encoding.hpp"

#include <fmt/core.h>

#include <bit>
#include <boost/crc.hpp>
#include <limits>

namespace canopy::state {
namespace {

// As in PNG, a transfer that drops the eighth bit or changes line ends spoils these first bytes.
constexpr std::string_view signature =
    "\x89"
    "Canopy state\r\n\n";
constexpr std::string_view signature_words = signature.substr(1, 12);
constexpr std::size_t version_bytes = 4, length_bytes = 8, checksum_bytes = 4, real_bytes = 4;
constexpr std::size_t head_bytes = signature.size() + version_bytes + length_bytes;

constexpr unsigned digit_bits = 7, more_digits = 1U << digit_bits;

static_assert(std::numeric_limits<float>::is_iec559);

void append_little_endian(std::uint64_t value, std::size_t size, std::string& out) {
  for (; size > 0; --size, value >>= 8) out += char(value);
}

std::uint64_t little_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = bytes.size(); i-- > 0;) value = value << 8 | std::uint8_t(bytes[i]);
  return value;
}

std::uint32_t checksum(std::string_view bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

void require_signature(std::string_view file) {
  if (file.empty()) throw InputError("the state file is empty");
  if (signature.starts_with(file.substr(0, signature.size()))) return;
  if (file.substr(0, head_bytes).find(signature_words) != std::string_view::npos)
    throw InputError("the state file is damaged, as if it had been copied or edited as text");
  throw InputError("this is not a state file; `save FILE` writes one");
}

}  // namespace

std::string sealed(std::string_view body, std::uint32_t version) {
  std::string file(signature);
  file.reserve(head_bytes + body.size() + checksum_bytes);
  append_little_endian(version, version_bytes, file);
  append_little_endian(body.size(), length_bytes, file);
  file += body;
  append_little_endian(checksum(file), checksum_bytes, file);
  return file;
}

std::uint64_t version_of(std::string_view file) {
  return little_endian(file.substr(signature.size(), version_bytes));
}

// All versions share the envelope, so a damaged version number is not taken for a newer one.
std::string_view unsealed(std::string_view file) {
  require_signature(file);
  if (file.size() < head_bytes + checksum_bytes)
    throw InputError(fmt::format("the state file is cut short after {} bytes", file.size()));
  const std::string_view covered = file.substr(0, file.size() - checksum_bytes);
  const std::string_view body = covered.substr(head_bytes);
  const std::uint64_t length = little_endian(file.substr(head_bytes - length_bytes, length_bytes));
  if (length > body.size())
    throw InputError(
        fmt::format("the state file is cut short: {} bytes are missing", length - body.size()));
  if (length < body.size())
    throw InputError(
        fmt::format("the state file is damaged: {} bytes follow its end", body.size() - length));
  if (checksum(covered) != little_endian(file.substr(covered.size())))
    throw InputError("the state file is damaged: its checksum is wrong");

  const std::uint64_t version = version_of(file);
  if (version == 0) throw InputError("the state file is damaged: there is no format version 0");
  if (version > format_version)
    throw InputError(fmt::format(
        "the state file has format version {}, and this release reads up to version {}; use a "
        "newer Canopy",
        version, format_version));
  return body;
}

void Encoder::number(std::uint64_t value) {
  for (; value >= more_digits; value >>= digit_bits) bytes_ += char(value | more_digits);
  bytes_ += char(value);
}

// The sign goes into the lowest bit, so that a small negative number is short too.
void Encoder::integer(std::int64_t value) {
  number(std::uint64_t(value) << 1 ^ std::uint64_t(value >> 63));
}

void Encoder::real(float value) {
  append_little_endian(std::bit_cast<std::uint32_t>(value), real_bytes, bytes_);
}

void Encoder::text(std::string_view value) {
  number(value.size());
  bytes_ += value;
}

void Encoder::series(const Series& values) {
  for (const auto [length, step] : values.stretches()) {
    number(length);
    integer(std::int64_t(step));
  }
}

std::uint64_t Decoder::number() {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += digit_bits) {
    const std::uint64_t byte = std::uint8_t(take_bytes(1).front()), digit = byte % more_digits;
    if (digit << shift >> shift != digit) break;
    value |= digit << shift;
    if (byte < more_digits) return value;
  }
  throw InputError("a number passes 64 bits");
}

std::uint64_t Decoder::number_up_to(std::uint64_t most, std::string_view what) {
  const std::uint64_t value = number();
  if (value > most) refuse_value(what);
  return value;
}

std::int64_t Decoder::integer() {
  const std::uint64_t folded = number();
  return std::int64_t(folded >> 1 ^ -(folded & 1));
}

float Decoder::real() {
  return std::bit_cast<float>(std::uint32_t(little_endian(take_bytes(real_bytes))));
}

std::string_view Decoder::text() { return take_bytes(number()); }

Series Decoder::series(std::uint64_t length) {
  std::vector<Series::Stretch> stretches;
  while (length > 0) {
    const std::uint64_t covered = number();
    if (covered == 0 || covered > length) refuse_value("the length of a stretch");
    stretches.push_back({covered, std::uint64_t(integer())});
    length -= covered;
  }
  return Series(std::move(stretches));
}

void Decoder::require_end() const {
  if (!rest_.empty()) throw InputError(fmt::format("{} bytes are left over", rest_.size()));
}

std::string_view Decoder::take_bytes(std::uint64_t size) {
  if (size > rest_.size()) throw InputError("its content ends too soon");
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

void refuse_value(std::string_view what) {
  throw InputError(fmt::format("{} is out of range", what));
}

}  // namespace canopy::state
