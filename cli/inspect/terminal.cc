#include "cli/inspect/terminal.h"

#include <cstdlib>
#include <thread>

#define NCURSES_NOMACROS
#include <curses.h>

namespace vicinity::cli {
namespace {

short PairOf(Style style) { return static_cast<short>(style); }

attr_t AttributesOf(Style style, bool colour) {
  if (style == Style::kHeading) return A_BOLD;
  if (style == Style::kChosen) return A_REVERSE;
  if (style == Style::kDim) return A_DIM;
  return style == Style::kPlain || !colour ? A_NORMAL : COLOR_PAIR(PairOf(style));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Terminal>> Terminal::Open() {
  if (newterm(nullptr, stdout, stdin) == nullptr)
    return absl::FailedPreconditionError("This kind of terminal is not known. Set TERM, or use --once.");
  std::unique_ptr<Terminal> terminal(new Terminal);
  cbreak();
  noecho();
  curs_set(0);
  keypad(stdscr, true);
  const char* refusal = std::getenv("NO_COLOR");
  terminal->colour_ = has_colors() && (refusal == nullptr || *refusal == '\0');
  if (terminal->colour_) {
    start_color();
    const short background = use_default_colors() == OK ? -1 : COLOR_BLACK;
    init_pair(PairOf(Style::kGood), COLOR_GREEN, background);
    init_pair(PairOf(Style::kKept), COLOR_CYAN, background);
    init_pair(PairOf(Style::kBusy), COLOR_YELLOW, background);
    init_pair(PairOf(Style::kBad), COLOR_RED, background);
  }
  return terminal;
}

Terminal::~Terminal() { endwin(); }

int Terminal::columns() const { return COLS; }

int Terminal::rows() const { return LINES; }

void Terminal::Draw(const Frame& frame) {
  erase();
  for (int row = 0; row < LINES && row < std::ssize(frame); ++row) {
    move(row, 0);
    for (const Span& span : Cut(frame[row], COLS)) {
      attrset(AttributesOf(span.style, colour_));
      addstr(span.text.c_str());
    }
  }
  refresh();
}

int Terminal::AwaitKey(std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  timeout(static_cast<int>(patience.count()));
  const int key = getch();
  // Input that has ended answers at once.
  if (key == ERR) std::this_thread::sleep_until(deadline);
  return key == ERR          ? kNone
         : key == KEY_UP     ? kUp
         : key == KEY_DOWN   ? kDown
         : key == KEY_RESIZE ? kResized
                             : key;
}

}  // namespace vicinity::cli
