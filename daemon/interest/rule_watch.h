#pragma once

#include <functional>
#include <vector>

#include "daemon/interest/object_policy.h"
#include "daemon/interest/rim.h"
#include "daemon/space/object_space.h"

namespace vicinity {

// Follows one rule of one viewer, and finds the objects that come into its inner zone or leave its outer one.
// Loop thread only.
class RuleWatch final : public Watcher {
 public:
  class Owner {
   public:
    virtual ~Owner() = default;
    // The rule may now say something else of this object.
    virtual void Doubt(const ItemKey& key) = 0;
    virtual void Paged(const absl::Status& status) = 0;
  };
  using Visit = absl::FunctionRef<void(const ObjectNode&)>;

  RuleWatch(ObjectRule rule, ObjectSpace& space, Owner& owner)
      : rule_(std::move(rule)), space_(space), owner_(owner) {}
  RuleWatch(const RuleWatch&) = delete;
  RuleWatch& operator=(const RuleWatch&) = delete;
  ~RuleWatch() override { space_.Watch(*this, {}); }

  // Moves its zones, and adds the objects that their edges passed over to `crossed`.
  void Place(const glm::dvec3& position, double zoom, std::vector<const ObjectNode*>& crossed);
  // The objects that touch the outer zone, whatever their tags.
  void ForEachNear(Visit visit) const;

  bool Chooses(const ObjectNode& node, bool chosen_before) const {
    return (chosen_before ? outer_ : inner_).Touches(node.bounds) && Accepts(*node.body);
  }
  const ObjectRule& rule() const { return rule_; }
  const Zone& inner() const { return inner_; }

  void Moved(const ObjectNode& node, const Box& before, bool was_moving) override;
  void Changed(const ItemKey& key, const Box& bounds) override;
  void Paged(const absl::Status& status) override { owner_.Paged(status); }

 private:
  void ScanChunks(const Zone& was_inner, const Zone& was_outer,
                  std::vector<const ObjectNode*>& crossed) const;
  bool Accepts(const ObjectBody& body) const;

  Zone inner_;
  Zone outer_;
  Rim rim_;
  double drift_ = 0;  // Of the zones from the rim.
  const ObjectRule rule_;
  ObjectSpace& space_;
  Owner& owner_;
};

}  // namespace vicinity
