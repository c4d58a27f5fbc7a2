#include "utils/shell/terminal.hpp"

#include <histedit.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdio>

#include "utils/shell/completion.hpp"
#include "utils/shell/history.hpp"

namespace canopy::shell {
namespace {

constexpr std::size_t most_choices_shown = 100;

// While it lives, Ctrl-C interrupts a read and does not end the program.
class InterruptGuard {
 public:
  InterruptGuard() {
    struct sigaction action {};
    action.sa_handler = [](int) {};
    ::sigaction(SIGINT, &action, &before_);
  }
  InterruptGuard(const InterruptGuard&) = delete;
  ~InterruptGuard() { ::sigaction(SIGINT, &before_, nullptr); }

 private:
  struct sigaction before_ {};
};

void show_choices(const std::vector<std::string>& choices) {
  const std::size_t shown = std::min(choices.size(), most_choices_shown);
  std::fputc('\n', stdout);
  for (std::size_t i = 0; i < shown; ++i) std::printf("%s  ", choices[i].c_str());
  if (shown < choices.size()) std::printf("and %zu more", choices.size() - shown);
  std::fputc('\n', stdout);
}

class Terminal final : public Input {
 public:
  Terminal(const Engine& engine, Console& console) : engine_(engine), console_(console) {
    if (!editor_) throw std::bad_alloc();
    EditLine* editor = editor_.get();
    el_set(editor, EL_CLIENTDATA, this);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(
        editor, EL_PROMPT, +[](EditLine*) { return "resource-query> "; });
    el_set(editor, EL_HIST, history, history_.get());
    // The narrow call leaks its copies of these two texts.
    el_wset(editor, EL_ADDFN, L"complete", L"Complete a word", on_tab);
    el_set(editor, EL_BIND, "^I", "complete", nullptr);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
    el_source(editor, nullptr);
  }

  std::optional<std::string_view> next_line() override {
    console_.flush();
    const InterruptGuard guard;
    int length = 0;
    const char* line = el_gets(editor_.get(), &length);
    if (line == nullptr) {
      const bool interrupted = length < 0 && errno == EINTR;
      console_.out() += '\n';
      return interrupted ? std::optional<std::string_view>("") : std::nullopt;
    }
    if (length > 1) history_.add(line);
    return line;
  }

  std::string position() const override { return ""; }

 private:
  // No exception may pass through libedit.
  static unsigned char on_tab(EditLine* editor, int /*key*/) try {
    Terminal* self = nullptr;
    el_get(editor, EL_CLIENTDATA, &self);
    const LineInfo* line = el_line(editor);
    const Completion completion = complete(self->engine_, {line->buffer, line->cursor});
    if (!completion.insertion.empty())
      return el_insertstr(editor, completion.insertion.c_str()) == 0 ? CC_REFRESH : CC_ERROR;
    if (completion.choices.empty()) return CC_ERROR;
    show_choices(completion.choices);
    return CC_REDISPLAY;
  } catch (const std::exception&) {
    return CC_ERROR;
  }

  const Engine& engine_;
  Console& console_;
  LineHistory history_;
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor_{
      el_init("resource-query", stdin, stdout, stderr), el_end};
};

}  // namespace

std::unique_ptr<Input> open_terminal(const Engine& engine, Console& console) {
  std::setlocale(LC_CTYPE, "");  // libedit drops what is not ASCII otherwise
  return std::make_unique<Terminal>(engine, console);
}

}  // namespace canopy::shell
