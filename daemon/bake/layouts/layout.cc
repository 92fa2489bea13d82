#include "daemon/bake/layouts/layout.h"

#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "proto/population.h"

namespace vicinity {

LayoutMaker MakeGrid, MakeLanes;
constexpr std::pair<std::string_view, LayoutMaker*> kLayouts[] = {{"grid", MakeGrid}, {"lanes", MakeLanes}};

absl::StatusOr<std::unique_ptr<Layout>> MakeLayout(const v1::Placement& placement, const Dice& dice) {
  std::string names;
  for (const auto& [name, make] : kLayouts) {
    if (name == placement.district().layout()) return make(placement.district(), dice);
    absl::StrAppend(&names, names.empty() ? "" : ", ", std::string(name));
  }
  return absl::InvalidArgumentError(
      absl::StrCat("The ", PlacementName(placement), " is refused: there is no layout \"",
                   placement.district().layout(), "\". Choose one of: ", names, "."));
}

}  // namespace vicinity
