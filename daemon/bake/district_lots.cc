// Cuts a block's rows into lots, and puts a building on each.

#include <algorithm>
#include <glm/trigonometric.hpp>

#include "absl/strings/str_format.h"
#include "daemon/bake/district.h"
#include "proto/population.h"

namespace vicinity {
namespace {

// A lot that is in the way of something is tried at this many places, over half its width.
constexpr int kTries = 8;

// Both in metres, and above zero so that no two walls, and no wall and kerb, coincide.
double SetbackOf(const v1::District& district) { return std::max(district.setback(), 0.05); }
double GapOf(const v1::District& district) { return 0.1 + district.setback() / 2; }

// Along the street and away from it.
glm::dvec2 SizeOf(const Site::Model& model, double scale, double turn) {
  const Oblong turned{.axis = AxisOf(turn), .half = FootprintOf(model).half * scale};
  return turned.Bounds().size();
}

// The least lot for a building of this size.
glm::dvec2 LotFor(const glm::dvec2& size, const v1::District& district) {
  return size + glm::dvec2(GapOf(district), SetbackOf(district) + GapOf(district) / 2);
}

// What the dice say about one lot.
struct Wish {
  Piece piece;  // Not yet placed.
  bool built = false;
  double turn = 0;  // From facing the street.
  double width = 0;
  double stagger = 0;
  glm::dvec2 size{0};
};

class Surveyor {
 public:
  Surveyor(const Site& site, const Block& block, std::vector<Piece>& pieces)
      : site_(site),
        district_(site.placement().district()),
        block_(block),
        kerb_(district_.street_width() / 2 + block.verge),
        pieces_(pieces) {
    glm::dvec2 from = block.outline.back();
    for (const glm::dvec2& to : block.outline) {
      const double length = glm::distance(from, to);
      streets_.Add({(from + to) / 2.0, (to - from) / length, {length / 2 + kerb_, kerb_}});
      from = to;
    }
  }

  void Survey(const LotRow& row, const Dice& dice) {
    const Polyline line(row.line);
    const double end = line.length() - kerb_;
    double start = kerb_;
    for (int64_t lot = 0; start < end; ++lot) {
      const Wish wish = Throw(row, dice.With(lot));
      const double needed = LotFor(wish.size, district_)[0];
      const double width = std::max(std::min(wish.width, end - start), needed);
      double next = start + std::min(wish.width, line.length()) / 4;
      for (int attempt = 0; attempt < kTries; ++attempt) {
        const double from = start + attempt * width / (2 * kTries);
        const double to = std::min(from + width, end);
        if (to - from < needed - 1e-3) break;
        if (Take(wish, line, from, to)) {
          next = to;
          break;
        }
      }
      start = next;
    }
  }

 private:
  Wish Throw(const LotRow& row, Dice dice) const {
    Wish wish;
    wish.piece.id = Site::NewId(dice);
    wish.piece.model = &site_.ChooseModel(dice);
    wish.piece.scale = site_.ChooseScale(dice);
    wish.turn = site_.ChooseTurn(dice);
    wish.turn += dice.Between(-row.skew, row.skew);
    wish.built = dice.Unit() < district_.fill();
    wish.width = district_.lot_width() * dice.Between(1, 1 + row.spread);
    wish.stagger = dice.Between(0, row.stagger);
    wish.size = SizeOf(*wish.piece.model, wish.piece.scale, wish.turn);
    return wish;
  }

  // An empty lot takes its room too, so that the fill moves no building.
  bool Take(const Wish& wish, const Polyline& line, double from, double to) {
    const glm::dvec2 along = line.Direction(from, to);
    const glm::dvec2 inwards = Across(along);
    const glm::dvec2 gate = (line.At(from) + line.At(to)) / 2.0 + inwards * (line.Bulge(from, to) + kerb_);
    const double depth = LotFor(wish.size, district_)[1] + wish.stagger;
    const Oblong lot{gate + inwards * (depth / 2), along, glm::dvec2(to - from, depth) / 2.0};
    const Oblong building{gate + inwards * (SetbackOf(district_) + wish.stagger + wish.size[1] / 2), along,
                          wish.size / 2.0};
    if (lots_.Overlaps(lot) || streets_.Overlaps(building) || !Encloses(block_.outline, building.centre))
      return false;
    lots_.Add(lot);
    if (!wish.built) return true;
    Piece& piece = pieces_.emplace_back(wish.piece);
    piece.footprint = {building.centre, Turned(AxisOf(wish.turn), -along),
                       FootprintOf(*piece.model).half * piece.scale};
    piece.address = line.At((from + to) / 2);
    return true;
  }

  const Site& site_;
  const v1::District& district_;
  const Block& block_;
  const double kerb_;  // Metres from the outline.
  std::vector<Piece>& pieces_;
  OblongSet streets_;
  OblongSet lots_;
};

// The block that holds such a lot along one of its sides, with the least growth.
glm::dvec2 BlockFor(const glm::dvec2& lot, const glm::dvec2& block) {
  const glm::dvec2 lengthwise = glm::max(block, lot);
  const glm::dvec2 crosswise = glm::max(block, {lot[1], lot[0]});
  return lengthwise[0] + lengthwise[1] <= crosswise[0] + crosswise[1] ? lengthwise : crosswise;
}

}  // namespace

absl::Status CheckBuildingsFit(const Site& site) {
  const v1::Placement& placement = site.placement();
  const v1::District& district = placement.district();
  const glm::dvec2 block(district.block_width(), district.block_depth());
  const double turns = std::min(placement.rotation().max() - placement.rotation().min(), 180.0);
  for (int choice = 0; choice < placement.mix_size(); ++choice) {
    const Site::Model& model = site.mix()[choice];
    glm::dvec2 least(kInfinity);
    for (int degrees = 0; degrees <= static_cast<int>(turns) && least != block; ++degrees) {
      const glm::dvec2 size =
          SizeOf(model, site.max_scale(), glm::radians(placement.rotation().min() + degrees));
      const glm::dvec2 needed = BlockFor(LotFor(size, district), block);
      if (needed[0] + needed[1] < least[0] + least[1]) least = needed;
    }
    if (least == block) continue;
    std::string raise;
    if (least[0] > block[0]) raise = absl::StrFormat("block_width to %.0f", std::ceil(least[0]));
    if (least[1] > block[1])
      absl::StrAppendFormat(&raise, "%sblock_depth to %.0f", raise.empty() ? "" : " and ",
                            std::ceil(least[1]));
    const glm::dvec2 size = SizeOf(model, site.max_scale(), 0);
    return absl::InvalidArgumentError(
        absl::StrFormat("The %s is refused: the model \"%s\" is %.1f x %.1f m at scale %g, and with a "
                        "setback of %g m it does not fit "
                        "a block of %g x %g m. Raise %s, or lower scale.",
                        PlacementName(placement), placement.mix(choice).model(), size[0], size[1],
                        site.max_scale(), district.setback(), block[0], block[1], raise));
  }
  return absl::OkStatus();
}

void BuildOnLots(const Site& site, const Block& block, const Dice& dice, std::vector<Piece>& pieces) {
  Surveyor surveyor(site, block, pieces);
  int64_t index = 0;
  for (const LotRow& row : block.rows) surveyor.Survey(row, dice.With(index++));
}

}  // namespace vicinity
