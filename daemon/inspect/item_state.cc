#include "daemon/inspect/item_state.h"

#include <algorithm>
#include <array>
#include <tuple>

namespace vicinity {
namespace {

v1::ItemState StateUnder(const Root& root, bool held) {
  if (root.admitted && held) return root.Wanted() ? v1::ITEM_STATE_RESIDENT : v1::ITEM_STATE_RETAINED;
  if (root.admitted || root.state == Root::State::kResolving) return v1::ITEM_STATE_QUEUED;
  if (root.state == Root::State::kAbsent) return v1::ITEM_STATE_ABSENT;
  return root.state == Root::State::kFailed || root.failure_reported ? v1::ITEM_STATE_FAILED
                                                                     : v1::ITEM_STATE_UNPLACED;
}

}  // namespace

int Backwardness(v1::ItemState state) {
  constexpr std::array kOrder = {v1::ITEM_STATE_RESIDENT, v1::ITEM_STATE_RETAINED, v1::ITEM_STATE_LOADING,
                                 v1::ITEM_STATE_QUEUED,   v1::ITEM_STATE_UNPLACED, v1::ITEM_STATE_FAILED,
                                 v1::ITEM_STATE_ABSENT};
  return static_cast<int>(std::ranges::find(kOrder, state) - kOrder.begin());
}

Standing StandingOf(const ClientStream& stream, const ItemKey& key) {
  const bool held = stream.holdings().Find(key) != nullptr;
  Standing best;
  const auto order = [&](const Standing& standing) {
    return std::tuple(Backwardness(standing.state), standing.root->key != key, standing.root->key);
  };
  if (const Entry* entry = stream.ledger().FindEntry(key)) {
    for (const Root* root : entry->roots) {
      const Standing next = {StateUnder(*root, held), root};
      if (best.root == nullptr || order(next) < order(best)) best = next;
    }
  }
  // It waits for its dependents to go, or for a paused client to go on.
  if (held && best.state != v1::ITEM_STATE_RESIDENT) best.state = v1::ITEM_STATE_RETAINED;
  if (!held && stream.sender().Loading(key)) best.state = v1::ITEM_STATE_LOADING;
  return best;
}

std::string NameIn(const ClientStream& stream, const ItemKey& key) {
  const Entry* entry = stream.ledger().FindEntry(key);
  if (entry != nullptr && entry->name != nullptr) return *entry->name;
  const Description* description = entry != nullptr ? entry->description.get() : nullptr;
  return description != nullptr && description->name != nullptr ? description->name(*description, key)
                                                                : ItemName(key);
}

}  // namespace vicinity
