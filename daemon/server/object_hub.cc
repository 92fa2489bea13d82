#include "daemon/server/object_hub.h"

#include <mutex>
#include "absl/container/flat_hash_set.h"
#include "common/os.h"

namespace vicinity {
namespace {

constexpr std::chrono::milliseconds kTickEvery(500);
// Fewer objects than this leaving are not worth a walk of the heap, while any stay.
constexpr size_t kTrimObjects = 20000;
// Other clients get their turn after this many of a page's objects.
constexpr size_t kObjectsInTurn = 2048;

// The changes that wait for the loop. If it falls behind, it sees only the last of each object. Any thread.
class Backlog {
 public:
  // Returns whether it was empty, so that a call to PassTo() is due.
  bool Add(std::optional<std::vector<ObjectState>> changes) {
    const std::lock_guard lock(mutex_);
    const bool was_empty = batches_.empty() && !reload_;
    reload_ |= !changes;
    if (changes) batches_.push_back(*std::move(changes));
    return was_empty;
  }

  void PassTo(ObjectSpace& space) {
    std::unique_lock lock(mutex_);
    std::vector<std::vector<ObjectState>> batches = std::exchange(batches_, {});
    const bool reload = std::exchange(reload_, false);
    lock.unlock();
    absl::flat_hash_set<ItemKey> later;
    for (auto batch = batches.rbegin(); batches.size() > kFewBatches && batch != batches.rend(); ++batch) {
      std::erase_if(*batch, [&](const ObjectState& state) { return later.contains(state.key); });
      for (const ObjectState& state : *batch) later.insert(state.key);
    }
    for (const std::vector<ObjectState>& batch : batches) space.Apply(batch);
    if (reload) space.Reload();
  }

 private:
  static constexpr size_t kFewBatches = 32;

  std::mutex mutex_;
  std::vector<std::vector<ObjectState>> batches_;
  bool reload_ = false;
};

// Any thread.
void TakeIn(Loop& loop, std::weak_ptr<ObjectSpace> weak, std::shared_ptr<const Page> page) {
  loop.Post([&loop, weak = std::move(weak), page = std::move(page)] {
    const std::shared_ptr<ObjectSpace> space = weak.lock();
    if (space != nullptr && !space->Loaded(*page, kObjectsInTurn)) TakeIn(loop, weak, page);
  });
}

}  // namespace

ObjectHub::~ObjectHub() {
  for (const auto& [overlay, space] : spaces_) objects_.SetListener(overlay, nullptr);
}

std::shared_ptr<ObjectSpace> ObjectHub::SpaceOf(const std::string& overlay) {
  std::shared_ptr<ObjectSpace>& space = spaces_[overlay];
  if (space != nullptr) return space;
  space = std::make_shared<ObjectSpace>([this, overlay] {
    loop_.Post([this, overlay, weak = std::weak_ptr(spaces_.at(overlay))] { ReadPage(overlay, weak); });
  });
  // Posted before the change is acknowledged, so it precedes any command that a client sends after that.
  objects_.SetListener(
      overlay, [&loop = loop_, weak = std::weak_ptr(space),
                backlog = std::make_shared<Backlog>()](std::optional<std::vector<ObjectState>> changes) {
        if (!backlog->Add(std::move(changes))) return;
        loop.Post([weak, backlog] {
          if (const std::shared_ptr<ObjectSpace> own = weak.lock()) backlog->PassTo(*own);
        });
      });
  if (!std::exchange(ticking_, true)) loop_.After(kTickEvery, [this] { Tick(); });
  return space;
}

void ObjectHub::ReadPage(const std::string& overlay, const std::weak_ptr<ObjectSpace>& weak) {
  const std::shared_ptr<ObjectSpace> space = weak.lock();
  std::optional<PageRequest> request = space == nullptr ? std::nullopt : space->TakeRequest();
  if (!request) return;
  // Posted, so that it follows the changes that it has in it.
  loop_.Offload(
      [&loop = loop_, &objects = objects_, overlay, weak, request = *std::move(request)] {
        TakeIn(loop, weak, std::make_shared<const Page>(objects.ReadPage(overlay, request)));
      },
      [] {});
}

void ObjectHub::Tick() {
  most_objects_ = std::max(most_objects_, objects());
  std::erase_if(spaces_, [&](const auto& entry) {
    const auto& [overlay, space] = entry;
    space->Expire(std::chrono::steady_clock::now(), page_out_);
    if (space.use_count() > 1 || space->grid().objects() > 0) return false;
    objects_.SetListener(overlay, nullptr);
    return true;
  });
  if (most_objects_ > (objects() == 0 ? 0 : 2 * objects() + kTrimObjects)) {
    most_objects_ = 0;
    loop_.Offload(os::TrimMemory, [] {});
  }
  ticking_ = !spaces_.empty();
  if (ticking_) loop_.After(kTickEvery, [this] { Tick(); });
}

size_t ObjectHub::objects() const {
  size_t count = 0;
  for (const auto& [overlay, space] : spaces_) count += space->grid().objects();
  return count;
}

size_t ObjectHub::chunks() const {
  size_t count = 0;
  for (const auto& [overlay, space] : spaces_) count += space->grid().chunks();
  return count;
}

}  // namespace vicinity
