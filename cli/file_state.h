// Two ways to tell whether files have changed. Both follow links, and look into no folder.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace vicinity::cli {

// For each path, what the file system says of it without reading it. Any save changes that, even one that
// restores the old content and date.
using Stamps = std::map<std::string, std::array<uint64_t, 6>>;
Stamps StampsOf(const std::vector<std::string>& paths);

// For each file, a hash of its content. What is missing or is no regular file is left out.
using Digests = std::map<std::string, std::string>;
Digests DigestsOf(const std::vector<std::string>& paths);

}  // namespace vicinity::cli
