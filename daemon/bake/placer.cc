#include "daemon/bake/placer.h"

#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>

#include "proto/batch.h"
#include "proto/hash.h"

namespace vicinity {

Site::Site(const v1::Placement& placement, std::vector<Model> mix, std::optional<Model> street)
    : placement_(placement),
      mix_(std::move(mix)),
      street_(street),
      dice_(Dice(Hash64(placement.name())).With(static_cast<int64_t>(placement.seed()))),
      plot_(placement.plot()),
      exclusions_(placement.exclusions().begin(), placement.exclusions().end()) {
  double sum = 0;
  for (const v1::Placement::Choice& choice : placement.mix()) shares_.push_back(sum += choice.weight());
  if (!placement.has_slope()) return;
  least_up_ = std::cos(glm::radians(placement.slope().max()));
  most_up_ = std::cos(glm::radians(placement.slope().min()));
}

bool Site::Contains(const glm::dvec2& point) const {
  return plot_.Contains(point) &&
         std::ranges::none_of(exclusions_, [&](const Plot& plot) { return plot.Contains(point); });
}

template <typename Shape>
Coverage Site::CoversShape(const Shape& shape) const {
  Coverage coverage = plot_.Covers(shape);
  for (const Plot& plot : exclusions_) {
    if (coverage == Coverage::kNone) break;
    if (const Coverage excluded = plot.Covers(shape); excluded != Coverage::kNone)
      coverage = excluded == Coverage::kAll ? Coverage::kNone : Coverage::kSome;
  }
  return coverage;
}

Coverage Site::Covers(const MapRect& rect) const { return CoversShape(rect); }
Coverage Site::Covers(const std::array<glm::dvec2, 4>& corners) const { return CoversShape(corners); }

uint64_t Site::NewId(Dice& dice) { return dice.Next() | kScatteredBit; }

const Site::Model& Site::ChooseModel(Dice& dice) const {
  const auto share = std::upper_bound(shares_.begin(), shares_.end() - 1, dice.Unit() * shares_.back());
  return mix_[share - shares_.begin()];
}

double Site::ChooseScale(Dice& dice) const {
  return dice.Between(placement_.has_scale() ? placement_.scale().min() : 1, max_scale());
}

double Site::ChooseTurn(Dice& dice) const {
  const bool any = !placement_.has_rotation() && placement_.has_scatter();
  return glm::radians(dice.Between(placement_.rotation().min(), any ? 360 : placement_.rotation().max()));
}

std::optional<Surface> Site::Footing(const glm::dvec2& point, Ground& ground) const {
  const bool limited = placement_.has_slope() || placement_.has_altitude();
  if (placement_.has_height() && !limited) return Surface{placement_.height()};
  const std::optional<Surface> surface = ground.At(point);
  if (!surface || surface->normal.y < least_up_ || surface->normal.y > most_up_) return std::nullopt;
  if (const v1::Interval& altitude = placement_.altitude();
      placement_.has_altitude() && (surface->height < altitude.min() || surface->height > altitude.max()))
    return std::nullopt;
  return placement_.has_height() ? Surface{placement_.height()} : surface;
}

std::array<float, 4> Orient(double turn, const glm::dvec3& normal, double align) {
  glm::dquat rotation(std::cos(turn / 2), 0, std::sin(turn / 2), 0);
  if (align > 0) {
    const glm::dvec3 up = glm::normalize(glm::mix(glm::dvec3(0, 1, 0), normal, align));
    rotation = glm::normalize(glm::dquat(1 + up.y, up.z, 0, -up.x)) * rotation;
  }
  return {static_cast<float>(rotation.x), static_cast<float>(rotation.y), static_cast<float>(rotation.z),
          static_cast<float>(rotation.w)};
}

}  // namespace vicinity
