#include "daemon/interest/claim_interest.h"

namespace vicinity {

void ClaimInterest::Set(const ItemKey& key, bool claimed) {
  if (claimed ? claimed_.insert(key).second : claimed_.erase(key) > 0) Flip(key);
}

void ClaimInterest::Clear() {
  for (const ItemKey& key : std::exchange(claimed_, {})) Flip(key);
}

void ClaimInterest::Flip(const ItemKey& key) {
  if (unreported_.erase(key) == 0) unreported_.insert(key);
}

bool ClaimInterest::Update(const Viewer& /*viewer*/, SetClaim set) {
  if (unreported_.empty()) return false;
  for (const ItemKey& key : std::exchange(unreported_, {})) {
    set(key, claimed_.contains(key) ? Strength::kWant : Strength::kNone);
    unconfirmed_.insert(key);
  }
  return true;
}

void ClaimInterest::Release(SetClaim set) {
  Clear();
  Update({}, set);
}

Box ClaimInterest::CompleteBounds(absl::FunctionRef<bool(const ItemKey&)> complete) const {
  absl::erase_if(unconfirmed_, [&](const ItemKey& key) { return !claimed_.contains(key) || complete(key); });
  return unconfirmed_.empty() ? Box::Everywhere() : Box{};
}

}  // namespace vicinity
