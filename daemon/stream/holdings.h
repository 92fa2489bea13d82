#pragma once

#include <functional>
#include <span>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "daemon/stream/item.h"
#include "proto/prefetch.h"

namespace vicinity {

struct Held {
  DescriptionPtr description;
  // Its group and all that it depends on are resident.
  bool complete = false;
  // As the client was last told. A complete item is shown unless another complete one replaces it.
  bool shown = false;
  // Of a light item, as the client was last told, unless its Track is direct.
  Pose pose;
  Time moved_at;
};

// What one client holds once it has applied every op so far, and the ops that show, hide and unload it in a
// safe order. It goes by the links of the revisions held, which may be older than the ledger's. Loop thread
// only.
class Holdings {
 public:
  using KeyTest = absl::FunctionRef<bool(const ItemKey&)>;
  using Farewell = std::function<void(const ItemKey&, Output&)>;

  // `farewell` is called for each item before it is hidden and unloaded, dependents first.
  explicit Holdings(Farewell farewell) : farewell_(std::move(farewell)) {}

  // What the client brought from an earlier connection. Each item is unloaded by the next Sweep() unless
  // admitted.
  void Restore(std::span<const std::pair<ItemKey, Held>> items);

  // Ends a load or an update. An item that depends on nothing is complete at once.
  void Finish(Ticket ticket, const ItemKey& key, DescriptionPtr description, Output& output);
  // Shows held items as one, and hides what they replace and what is `leaving`.
  void Complete(std::span<const ItemKey> keys, std::span<const ItemKey> leaving, Output& output);
  // Has a held item replace one more, ahead of the update that will say so.
  void AddReplaced(const ItemKey& key, const ItemKey& replaced);

  // Marks an item, if it is held, for Sweep().
  void Discard(const ItemKey& key);
  // Unloads the discarded items that are not `admitted` and that no remaining item depends on.
  void Sweep(KeyTest admitted, Output& output);
  // Unloads the items that pass `test` and all that depend on them.
  void Evict(KeyTest test, Output& output);

  // Room that the client has been told to give up, and has not released yet.
  void Retire(ItemKind kind, const Room& room) { retiring_[kind] += room; }
  void Release(ItemKind kind, const Room& room);

  const Held* Find(const ItemKey& key) const;
  // To change its pose.
  Held* Find(const ItemKey& key);
  bool IsComplete(const ItemKey& key) const;
  void Prefetch(const ItemKey& key) const { PrefetchKey(held_, key); }

  const Rooms& resident() const { return resident_; }
  const Rooms& retiring() const { return retiring_; }

 private:
  // Held items that name this one. It need not be held itself.
  struct Links {
    int64_t dependents = 0;
    int64_t replacers = 0;  // Complete ones only.
  };

  // Adds (+1) or removes (-1) all that a held item counts for.
  void Count(const ItemKey& key, const Held& held, int sign);
  void SetComplete(const ItemKey& key, bool complete);
  Links LinksOf(const ItemKey& key) const;
  void ReportVisibility(Output& output);
  void Unload(const absl::btree_set<ItemKey>& keys, Output& output);

  const Farewell farewell_;
  absl::flat_hash_map<ItemKey, Held> held_;
  absl::flat_hash_map<ItemKey, Links> links_;
  absl::btree_set<ItemKey> discarded_;
  bool sweep_due_ = false;
  std::vector<ItemKey> visibility_due_;
  Rooms resident_;
  Rooms retiring_;
};

}  // namespace vicinity
