#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity::cli {

// Turns the messages of one ReadInstances call into CSV, as in RFC 4180 but with LF between the rows.
class InstanceCsv {
 public:
  static constexpr char kHeader[] = "id,model,x,y,z,qx,qy,qz,qw,scale,placement\n";

  // Appends a row for each instance. Fails if the message contradicts itself.
  absl::Status Append(const v1::ReadInstancesResponse& response, std::string& text);

 private:
  std::vector<std::string> models_;  // As cells.
};

}  // namespace vicinity::cli
