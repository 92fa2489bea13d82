#include "cli/inspect/interrupt.h"

#include <atomic>
#include <csignal>

namespace vicinity::cli {
namespace {

std::atomic<bool> interrupted = false;

extern "C" void NoteInterrupt(int signal) {
  interrupted = true;
  std::signal(signal, SIG_DFL);
}

}  // namespace

void CatchInterrupt() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, NoteInterrupt);
}

bool Interrupted() { return interrupted; }

}  // namespace vicinity::cli
