#include "utils/capi/boundary.hpp"

#include <fmt/core.h>

#include <cstring>

#include "resource/text/quote.hpp"

namespace canopy::capi {
namespace {

int fail_saying(reapi_cli_ctx& context, std::string_view function, const char* cause,
                int code) noexcept try {
  context.messages += fmt::format("{}: ERROR: {}\n", function, printable(cause));
  return fail(code);
} catch (...) {
  return fail(code);
}

}  // namespace

int fail(int code) noexcept {
  errno = code;
  return -1;
}

int fail_with_exception(reapi_cli_ctx& context, std::string_view function, int bad_input) noexcept {
  try {
    throw;
  } catch (const NoSuchJob& error) {
    return fail_saying(context, function, error.what(), ENOENT);
  } catch (const JobIdInUse& error) {
    return fail_saying(context, function, error.what(), EEXIST);
  } catch (const std::bad_alloc&) {
    return fail_saying(context, function, "out of memory", ENOMEM);
  } catch (const std::exception& error) {
    return fail_saying(context, function, error.what(), bad_input);
  } catch (...) {
    return fail_saying(context, function, "unknown failure", bad_input);
  }
}

Source required(const char* text, std::string_view name) {
  if (!text) throw InputError(fmt::format("{} is NULL", name));
  return {name, text};
}

char* c_string(std::string_view text) {
  char* copy = ::strndup(text.data(), text.size());
  if (!copy) throw std::bad_alloc();
  return copy;
}

}  // namespace canopy::capi
