// Two ways to tell whether a recipe's sources have changed. A source may be missing, and may be a folder,
// which stands for the files directly in it, except for hidden ones and recipes. Links are followed.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace vicinity::cli {

// For each file, what the file system says of it without reading it. Any save changes that, even one that
// restores the old content and date.
using Stamps = std::map<std::string, std::array<uint64_t, 6>>;
Stamps StampsOf(const std::vector<std::string>& sources);

// For each file, a hash of its content, or a word for why it has none.
using Digests = std::map<std::string, std::string>;
Digests DigestsOf(const std::vector<std::string>& sources);

}  // namespace vicinity::cli
