#pragma once

namespace vicinity {

// Sends the messages of gRPC and Protobuf to the log. Comes after StartLog(), and before gRPC starts.
void CaptureLibraryLogs();

}  // namespace vicinity
