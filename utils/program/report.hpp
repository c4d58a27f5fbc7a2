// How a program ends: with what it has to print, or with one line of error.
#pragma once

#include <cstdio>
#include <new>
#include <string>

#include "match/schedule/verification.hpp"
#include "resource/text/quote.hpp"

namespace canopy {

// Prints the text that work() returns, and gives the exit status.
template <class Work>
int run_and_report(Work work) {
  const auto give_up = [](std::string_view cause, int status) {
    std::fputs(("ERROR: " + printable(cause) + '\n').c_str(), stderr);
    return status;
  };
  try {
    const std::string text = work();
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
      return give_up("cannot write to standard output", 1);
    return 0;
  } catch (const VerificationError& error) {
    return give_up(error.what(), 3);
  } catch (const std::bad_alloc&) {
    return give_up("out of memory", 1);
  } catch (const std::exception& error) {
    return give_up(error.what(), 1);
  }
}

}  // namespace canopy
