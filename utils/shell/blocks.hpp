// The blocks of INFO lines that follow an answer. Scripts parse them, so their text is fixed.
#pragma once

#include <string_view>

#include "utils/shell/shell.hpp"

namespace canopy::shell {

// The success block or the failure block.
void print_answer(Shell& shell, const Answer& answer);
void print_satisfiability(Shell& shell, const Answer& answer);
void print_expression(Shell& shell, std::string_view expression);
// `kind` is "CANCEL" or "PARTIAL CANCEL".
void print_cancel_stats(Shell& shell, std::string_view kind, std::size_t claims_before,
                        std::size_t claims_after);

}  // namespace canopy::shell
