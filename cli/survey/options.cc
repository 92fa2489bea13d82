#include "cli/survey/options.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <fstream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "cli/arguments.h"
#include "cli/survey/canvas.h"
#include "common/overlay_name.h"
#include "proto/object.h"
#include "proto/status_macros.h"

namespace vicinity::cli {

absl::StatusOr<v1::MapBounds> ParseBounds(const std::string& text) {
  const std::vector<double> numbers = ParseNumbers(text, ',');
  const auto in_world = [](double number) { return std::abs(number) <= kMaxCoordinate; };
  if (numbers.size() != 4 || !std::ranges::all_of(numbers, in_world) || numbers[0] == numbers[2] ||
      numbers[1] == numbers[3]) {
    return UsageError(absl::StrCat(
        "--bounds takes two opposite corners in metres, within 1e10 of zero, as in 0,0,2000,1500, not \"",
        text, "\"."));
  }
  v1::MapBounds bounds;
  bounds.set_min_x(std::min(numbers[0], numbers[2]));
  bounds.set_min_z(std::min(numbers[1], numbers[3]));
  bounds.set_max_x(std::max(numbers[0], numbers[2]));
  bounds.set_max_z(std::max(numbers[1], numbers[3]));
  return bounds;
}

absl::StatusOr<uint64_t> ParseBytes(const std::string& option, const std::string& text) {
  std::string number = absl::AsciiStrToUpper(text);
  if (number.ends_with('B')) number.pop_back();
  int shift = 0;
  for (int power = 0; const char unit : {'K', 'M', 'G', 'T'}) {
    power += 10;
    if (shift > 0 || !(number.ends_with(unit) || number.ends_with(std::string{unit, 'I'}))) continue;
    number.resize(number.rfind(unit));
    shift = power;
  }
  const double bytes = std::ldexp(ParseFinite(absl::AsciiStrToLower(number)).value_or(-1), shift);
  if (bytes >= 0 && bytes < 0x1p63) return static_cast<uint64_t>(bytes);
  return UsageError(absl::StrCat(option, " takes a size such as 512M, 1.5G or 4096, not \"", text, "\"."));
}

absl::StatusOr<PictureFile> PictureFile::Create(const std::string& path) {
  if (!absl::EndsWithIgnoreCase(path, ".png"))
    return UsageError(
        absl::StrCat("The picture is a PNG, so its name must end in .png, unlike \"", path, "\"."));
  VIC_ASSIGN_OR_RETURN(std::unique_ptr<PendingFile> file, PendingFile::Create(path));
  return PictureFile(path, std::move(file));
}

absl::Status PictureFile::Write(const Canvas& canvas) {
  const std::string png = canvas.Png();
  if (png.empty()) return CannotWrite(path_, "there is not enough memory");
  std::ofstream stream(file_->path(), std::ios::binary);
  stream << png;
  stream.close();
  return stream ? file_->Commit() : CannotWrite(path_, std::generic_category().message(errno));
}

std::string TitleOf(const Globals& globals, const std::string& overlay) {
  std::string title = globals.address;
  if (!globals.world.empty()) {
    std::error_code ignored;
    title = std::filesystem::weakly_canonical(globals.world, ignored).filename();
  }
  if (overlay.empty() || overlay == kBaseOverlay) return title;
  return absl::StrCat(title, IsScratch(overlay) ? ", a scratch overlay" : ", overlay " + overlay);
}

}  // namespace vicinity::cli
