#pragma once

namespace vicinity::cli {

// From now on, the first SIGINT or SIGTERM only makes Interrupted() true.
void CatchInterrupt();
// Any thread.
bool Interrupted();

}  // namespace vicinity::cli
