// What every function of the C interface does at the border: it checks its pointers, and turns
// exceptions into errno and a message.
#pragma once

#include <cerrno>
#include <optional>
#include <string>
#include <string_view>

#include "utils/capi/reapi_cli.h"
#include "utils/engine.hpp"

struct reapi_cli_ctx {
  std::optional<canopy::Engine> engine;
  std::string messages;
};

namespace canopy::capi {

// Sets errno and returns -1.
int fail(int code) noexcept;

// For a catch block. Keeps the exception's message, and fails with its errno, which is `bad_input`
// for an exception that has none of its own.
int fail_with_exception(reapi_cli_ctx& context, std::string_view function, int bad_input) noexcept;

// Calls body(engine), which returns nothing or the function's own result.
template <class Body>
int with_engine(reapi_cli_ctx* context, std::string_view function, Body body) noexcept {
  if (!context) return fail(EINVAL);
  try {
    if (!context->engine) throw InputError("the context has no machine yet");
    if constexpr (std::is_void_v<decltype(body(*context->engine))>) {
      body(*context->engine);
      return 0;
    } else {
      return body(*context->engine);
    }
  } catch (...) {
    return fail_with_exception(*context, function, EINVAL);
  }
}

// The text of a parameter, under its name. Throws InputError for a null pointer.
Source required(const char* text, std::string_view name);

// A copy for the caller to free.
char* c_string(std::string_view text);

template <class Result, class Value>
void give(Result* result, Value value) {
  if (result) *result = value;
}

template <class Char>
void give_text(Char** result, std::string_view text) {
  if (result) *result = c_string(text);
}

}  // namespace canopy::capi
