// libFuzzer's way into a target.
#include <cassert>
#include <cstdint>
#include <string_view>

#include "resource/error.hpp"
#include "t/fuzz/fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    canopy::fuzz::try_input(std::string(data, data + size));
  } catch (const canopy::InputError& error) {
    const std::string_view message = error.what();
    assert(!message.empty() && message.find('\n') == std::string_view::npos);
  }
  return 0;
}
