// What a kind contributes to the pipeline on the side of the viewer. Loop thread only.
#pragma once

#include <cstdint>
#include <functional>
#include <glm/ext/vector_double3.hpp>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "proto/box.h"
#include "proto/item_key.h"
#include "proto/object.h"
#include "proto/reach.h"

namespace vicinity {

struct Viewer {
  std::string name;
  glm::dvec3 position{0};
  glm::dvec3 velocity{0};
  Reach reach;
  // Wants the whole world, wherever it is. One such viewer stands in when streaming is off.
  bool everything = false;
  double zoom = 1;
  // How it chooses objects. Null is none.
  std::shared_ptr<const std::vector<ObjectRule>> rules;
};

enum class Strength : uint8_t {
  kNone,
  kRetain,  // Stays if it has a place already: the hysteresis band.
  kWant,
};

enum class Tier : uint8_t { kRequired, kCover, kDetail };

// How much a claim matters. Lower is more, in every field.
struct Rank {
  // Items are sent by tier, and then by urgency.
  Tier tier = Tier::kDetail;
  double urgency = kInfinity;
  // In a full pool, required items keep their place first, and then the nearest. Measured in widths of the
  // item itself, and from the required radius on for items outside it.
  double distance = kInfinity;
};

// One viewer's claims under one policy.
class Interest {
 public:
  // Sets the strength of this interest's claim on an item. The item need not exist.
  using SetClaim = absl::FunctionRef<void(const ItemKey&, Strength)>;

  virtual ~Interest() = default;

  // Reports the claims that changed. Returns whether ranks or bounds may have.
  virtual bool Update(const Viewer& viewer, SetClaim set) = 0;
  // Drops every claim.
  virtual void Release(SetClaim set) = 0;

  // For an item that this interest claims. One that is only retained should rank behind all that are wanted,
  // unless a small step would make it wanted again.
  virtual Rank RankOf(const ItemKey& key) const = 0;
  // A box around the viewer in which all that could be required is `complete`.
  virtual Box CompleteBounds(absl::FunctionRef<bool(const ItemKey&)> complete) const = 0;
  // An item that it claims may have ceased to be complete.
  virtual void Recheck(const ItemKey& /*key*/) const {}
  // The seconds that may pass between two moves of an item that it claims.
  virtual double MoveInterval(const ItemKey& /*key*/) const { return 0; }
  // Whether it waits for the world, and may claim more when that has answered.
  virtual bool Pending() const { return false; }

  // `wake` asks for an Update() although the viewer has not changed.
  void SetWake(std::function<void()> wake) { wake_ = std::move(wake); }

 protected:
  void Wake() const { wake_(); }

 private:
  std::function<void()> wake_ = [] {};
};

struct Policy {
  // It runs for clients that have a pool of this kind.
  ItemKind kind{};
  std::function<std::unique_ptr<Interest>()> make_interest;
  // It runs once for the client, whose claims all viewers wait for, and not for each viewer.
  bool of_client = false;
};

}  // namespace vicinity
