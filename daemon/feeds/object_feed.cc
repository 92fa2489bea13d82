#include "daemon/feeds/object_feed.h"

#include <algorithm>

#include "daemon/stream/client_stream.h"

namespace vicinity {
namespace {

constexpr size_t kMaxFailures = 16;

}  // namespace

ObjectFeed::ObjectFeed(std::shared_ptr<ObjectSpace> space, const std::optional<Grid>& grid,
                       std::function<void()> wake)
    : space_(std::move(space)), scope_{.space = *space_, .grid = grid}, wake_(std::move(wake)) {
  scope_.fail = [this](const absl::Status& status) {
    if (failures_.size() < kMaxFailures && std::ranges::count(failures_, status) == 0)
      failures_.push_back(status);
  };
}

ObjectFeed::~ObjectFeed() {
  for (const auto& [key, node] : followed_) space_->Forget(key, *this);
}

void ObjectFeed::Attach(ClientStream& stream, Placer place) {
  place_ = std::move(place);
  stream_ = &stream;
  stream.SetWake(wake_);
}

std::optional<Sighting> ObjectFeed::Peek(const ItemKey& key) {
  const ObjectNode*& node = followed_[key];
  if (node == nullptr) node = &space_->Listen(key, *this);
  if (!node->known) {
    awaited_.insert(key);
    return std::nullopt;
  }
  if (!node->error.ok()) return Sighting{.lookup = node->error};
  if (node->body == nullptr) return Sighting{.lookup = DescriptionPtr()};
  return Sighting{DescriptionPtr(node->body, &node->body->description), &node->pose};
}

void ObjectFeed::Forget(const ItemKey& key) {
  awaited_.erase(key);
  if (followed_.erase(key) > 0) space_->Forget(key, *this);
}

void ObjectFeed::Changed(const ItemKey& key) {
  awaited_.erase(key);
  stream_->Invalidate(key);
  wake_();
}

void ObjectFeed::Moved(const ObjectNode& node, void*& note) {
  if (note == nullptr) note = &stream_->TrackOf(node.key);
  stream_->Moved(*static_cast<Track*>(note),
                 node.body != nullptr && node.in_area() ? place_(node) : node.pose);
  wake_();
}

}  // namespace vicinity
