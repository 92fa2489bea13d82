#pragma once

namespace vicinity {

// Makes servers built from now on answer gRPC reflection for the files in proto/. Call it once.
void EnableReflection();

}  // namespace vicinity
