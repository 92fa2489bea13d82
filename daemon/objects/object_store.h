#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <shared_mutex>
#include <span>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "daemon/objects/object_table.h"
#include "daemon/space/area_view.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity {

// The objects of a world through each overlay: what is stored, and over that what is only in memory, which is
// the latest moves and the transient bytes. Any thread.
//
// A move waits for no write. One that comes while an edit is being written counts as following it.
class ObjectStore {
 public:
  // Hears of every change to one overlay's objects, in order; of none if anything may have changed. It must
  // not block.
  using Listener = std::function<void(std::optional<std::vector<ObjectState>>)>;

  // Is told how many slices the pass would have if all overlays had as many as this one.
  using Pause = std::function<void(size_t slices)>;

  // What it needs of the world for the objects of areas.
  struct AreaHooks {
    std::function<absl::StatusOr<std::shared_ptr<const AreaView>>(const std::string& overlay)> view;
    // Writes the batch durably, and with it that these areas are modified.
    std::function<absl::Status(const std::string& overlay, const std::set<std::string>& areas, Batch)> write;
  };

  // `write_mutex` is that of all who change the store.
  ObjectStore(Store& store, std::mutex& write_mutex, AreaHooks areas);

  // One for each overlay. Null removes it. Never waits for long.
  void SetListener(const std::string& overlay, Listener listener);
  ObjectTable Table(const std::string& overlay) const { return {store_.TakeSnapshot(), overlay}; }
  absl::StatusOr<ObjectState> Read(const std::string& overlay, const ItemKey& key);
  // What it has is no older than what the listener had heard when the call began.
  Page ReadPage(const std::string& overlay, const PageRequest& request);

  absl::StatusOr<v1::MoveObjectsResponse> Move(const v1::MoveObjectsRequest& request);
  // Makes all moves durable, and forgets the transient bytes of objects that no space has had for `idle`.
  // Moves are stored in slices, so that they hold up no edit. `pause` is called between those, with no lock
  // held.
  absl::Status Tidy(std::chrono::steady_clock::duration idle, const Pause& pause = [](size_t) {});

  // ---- With the write mutex held

  // Makes the overlay's moves so far durable, after those of the base, which they are compared with.
  absl::Status StoreMoves(const std::string& overlay);
  // The same for all but `overlay`. It comes before an edit there: an overlay's is compared with the stored
  // base, and one that has moved an object keeps it as it was before the base's.
  absl::Status StoreMovesAround(const std::string& overlay);
  absl::Status StoreAllMoves();
  // Whether a client may yet send a move of it again.
  bool MovedLately(const std::string& overlay, const ItemKey& key);
  // Taken before an edit reads anything. No moves may be stored from then until Edited().
  uint64_t NewStamp();
  // The edit with this stamp has been written.
  void Edited(const std::string& overlay, uint64_t stamp, std::vector<ObjectState> states);
  // Any of the overlay's records may have changed. Its moves up to `stamp` are void, and so are its transient
  // bytes unless it `continues`.
  void Replaced(const std::string& overlay, uint64_t stamp, bool continues);

 private:
  struct Live : ObjectState {
    uint64_t stamp = 0;  // Of its last change in this overlay.
    uint64_t taken = 0;  // The stamp of the call that last moved it, or 0.
    bool unstored = false;
    Time used;
    std::optional<Filing> filed;  // If nothing but moves has changed it since one was stored.
  };
  struct Layer {
    absl::flat_hash_map<ItemKey, Live> live;
    uint64_t unstored_from = 0;  // No move with a lower stamp is unstored; 0 if none is.
    Listener listener;
  };

  // The objects whose moves up to a stamp are not all stored.
  struct Unstored {
    std::vector<ItemKey> keys;
    uint64_t up_to = 0;
  };

  // These need `mutex_`.
  uint64_t NextStamp();
  void AdoptListeners();
  // As it is stored, or as the base has it in memory.
  absl::StatusOr<Live> ReadUnder(const ObjectTable& table, const ItemKey& key) const;
  static void FetchAhead(const Layer& layer, const v1::Moves& moves, int begin, int end);
  absl::Status ApplyMoves(const v1::MoveObjectsRequest& request, const std::string& overlay, uint64_t stamp);
  void Announce(const std::string& overlay, std::vector<ObjectState> states);
  // Those of the base's changes that an overlay does not hide, as it sees them.
  std::vector<ObjectState> Inherit(const std::string& overlay, Layer& layer,
                                   std::span<const ObjectState> states);
  void Refresh(const std::string& overlay, Layer& layer);
  // Gives it a new body, and keeps its place in the world if that is of another area.
  void Rehome(const std::string& overlay, Live& live, std::shared_ptr<const ObjectBody> body) const;

  void MergeLive(const ObjectTable& table, const PageRequest& request, Page& page);

  // The base comes first.
  std::vector<std::string> OverlaysWithUnstored();
  std::optional<Unstored> ListUnstored(const std::string& overlay);
  absl::Status StoreInSlices(const std::string& overlay, const Pause& pause);
  // Stores the latest move of each that has one unstored. Needs the write mutex.
  absl::Status WriteMoves(const std::string& overlay, std::span<const ItemKey> keys);
  void NoteStored(const std::string& overlay, uint64_t up_to);

  Store& store_;
  std::mutex& write_mutex_;
  const AreaHooks areas_;
  const uint64_t daemon_;
  // Shared by page reads, so that a move is either in a read's snapshot or still in memory when it ends.
  std::shared_timed_mutex reading_;
  std::mutex mutex_;
  std::map<std::string, Layer> layers_;
  uint64_t last_stamp_ = 0;
  // `mutex_` may be held across reads, so these wait under one of their own.
  std::mutex listeners_mutex_;
  std::map<std::string, Listener> new_listeners_;
};

}  // namespace vicinity
