#include "tests/sdk/object_watch.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <utility>

namespace vicinity::test {
namespace {

const std::map<uint32_t, std::string> kVerbs = {{VIC_EVENT_LOAD, "load"},     {VIC_EVENT_UPDATE, "update"},
                                                {VIC_EVENT_UNLOAD, "unload"}, {VIC_EVENT_SHOW, "show"},
                                                {VIC_EVENT_HIDE, "hide"},     {VIC_EVENT_MOVE, "move"},
                                                {VIC_EVENT_ENTER, "enter"},   {VIC_EVENT_LEAVE, "leave"}};

}  // namespace

void ObjectWatch::See(const Client& client, std::span<const Event> events) {
  ++polls_;
  Names touched;
  bool any_went = false;
  for (const Event& event : events) {
    if (event.Is(VIC_EVENT_POOL, Kind::kObject)) {
      slot_count = event.slot_count;
      ASSERT_TRUE(slots_.empty() || *slots_.rbegin() < slot_count);
    }
    if (event.item.kind != VIC_KIND_OBJECT || !kVerbs.contains(event.type)) continue;
    ASSERT_TRUE(event.HasObject());
    log_.push_back({kVerbs.at(event.type), event.object().id, polls_});
    SCOPED_TRACE(log_.back().verb + " " + log_.back().id);
    ASSERT_NO_FATAL_FAILURE(Follow(client, event));
    touched.insert(event.object().id);
    any_went = any_went || event.type == VIC_EVENT_UNLOAD;
  }
  ASSERT_EQ(client.stats().resident_objects, known_.size());
  // What an unload can break is some other object.
  for (const std::string& id : any_went&& known_.size() < 500 ? resident() : touched)
    ASSERT_NO_FATAL_FAILURE(Compare(client, id));
}

void ObjectWatch::Follow(const Client& client, const Event& event) {
  const std::string id = event.object().id;
  ASSERT_TRUE(event.id.high == ObjectId(id).high && event.id.low == ObjectId(id).low);
  ASSERT_EQ(known_.contains(id), event.type != VIC_EVENT_LOAD);
  Known& known = known_[id];
  if (event.type == VIC_EVENT_LOAD) {
    known.item = event.item;
    ASSERT_TRUE(slots_.insert(event.slot()).second && event.slot() < slot_count);
  }
  ASSERT_TRUE(known.item.slot == event.slot() && known.item.generation == event.item.generation);
  const std::pair viewer(event.viewer.index, event.viewer.generation);
  if (event.type == VIC_EVENT_LOAD || event.type == VIC_EVENT_UPDATE) {
    ASSERT_TRUE(client.Object(event)) << "gone before it could be read";
  } else if (event.type == VIC_EVENT_SHOW || event.type == VIC_EVENT_HIDE) {
    const bool shown = event.type == VIC_EVENT_SHOW;
    ASSERT_NE(std::exchange(known.shown, shown), shown);
    ASSERT_TRUE(known.holders.empty());
  } else if (event.type == VIC_EVENT_ENTER) {
    ASSERT_TRUE(known.shown && known.holders.insert(viewer).second);
  } else if (event.type == VIC_EVENT_LEAVE) {
    ASSERT_EQ(known.holders.erase(viewer), 1U);
  } else if (event.type == VIC_EVENT_UNLOAD) {
    ASSERT_FALSE(known.shown || client.Object(event));
    slots_.erase(event.slot());
    known_.erase(id);
  }
}

void ObjectWatch::Compare(const Client& client, const std::string& id) const {
  const auto known = known_.find(id);
  const std::optional<vic_item> item = client.FindObject(ObjectId(id));
  ASSERT_EQ(item.has_value(), known != known_.end()) << id;
  if (!item) return;
  const Object object = client.Object(*item);
  ASSERT_EQ(object.shown != 0, known->second.shown) << id;
  for (const char* needed : object.dependencies())
    ASSERT_TRUE(object.shown == 0 || known_.contains(needed)) << id << " is shown without " << needed;
  std::vector<vic_viewer> holders;
  client.Holders(*item, holders);
  ASSERT_EQ(holders.size(), known->second.holders.size()) << id;
  for (const vic_viewer& viewer : holders)
    ASSERT_TRUE(known->second.holders.contains({viewer.index, viewer.generation})) << id;
}

Names ObjectWatch::resident() const {
  Names names;
  for (const auto& [id, known] : known_) names.insert(id);
  return names;
}

Names ObjectWatch::HeldBy(vic_viewer viewer) const {
  Names names;
  for (const auto& [id, known] : known_) {
    if (known.holders.contains({viewer.index, viewer.generation})) names.insert(id);
  }
  return names;
}

std::vector<std::string> ObjectWatch::Log(const std::set<std::string>& verbs) const {
  std::vector<std::string> lines;
  for (const Line& line : log_) {
    if (verbs.empty() || verbs.contains(line.verb)) lines.push_back(line.verb + " " + line.id);
  }
  return lines;
}

int ObjectWatch::PollOf(const std::string& line) const {
  int poll = 0;
  for (const Line& logged : log_) {
    if (logged.verb + " " + logged.id == line) poll = logged.poll;
  }
  return poll;
}

}  // namespace vicinity::test
