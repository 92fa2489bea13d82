#include "tests/sdk/area_watch.h"

#include <algorithm>

namespace vicinity::test {

AreaGame::AreaGame(const TestWorld& world, ClientOptions options) {
  options.world = world.path();
  client = Client::Connect(options);
  viewer = client->AddViewer();
}

void AreaGame::Poll() {
  static const std::map<uint32_t, std::string> kVerbs = {
      {VIC_EVENT_LOAD, "load"}, {VIC_EVENT_UPDATE, "update"}, {VIC_EVENT_UNLOAD, "unload"},
      {VIC_EVENT_SHOW, "show"}, {VIC_EVENT_HIDE, "hide"},     {VIC_EVENT_MOVE, "move"}};
  ++polls_;
  const std::span<const Event> events = client->Poll();
  bool only_visibility = true;
  Names just_shown;
  for (const Event& event : events) {
    only_visibility = only_visibility && (event.type == VIC_EVENT_SHOW || event.type == VIC_EVENT_HIDE);
    if (event.Is(VIC_EVENT_SHOW, Kind::kArea)) just_shown.insert(event.name);
    if (event.type == VIC_EVENT_DONE) done_[event.request] = event.message;
    if (event.type == VIC_EVENT_ERROR) errors.emplace_back(event.message);
    if (!kVerbs.contains(event.type) || event.item.kind == VIC_KIND_REGION) continue;
    log.emplace_back(
        kVerbs.at(event.type) + " " + KindName(static_cast<ItemKind>(event.item.kind)) + " " + event.name,
        polls_);
    const std::pair place(event.item.kind, event.slot());
    ASSERT_EQ(resident_.contains(place), event.type != VIC_EVENT_LOAD) << log.back().first;
    if (event.type == VIC_EVENT_LOAD) resident_[place] = {event.name, event.item};
    if (event.type == VIC_EVENT_UNLOAD) resident_.erase(place);
  }
  ASSERT_TRUE(events.size() <= client->settings().events_per_poll || only_visibility);
  objects_.See(*client, events);
  if (!events.empty()) CheckWhatIsShown(just_shown);
}

void AreaGame::CheckWhatIsShown(const Names& just_shown) const {
  const auto is_open = [&](const char* name) { return client->StateOf(AreaId(name)) == AreaState::kOpen; };
  for (const auto& [place, known] : resident_) {
    const auto& [name, item] = known;
    if (const Object object = client->Object(item)) {
      ASSERT_TRUE(*object.area == '\0' || client->FindArea(AreaId(object.area)))
          << name << " is resident without its area";
      ASSERT_TRUE(*object.area == '\0' || object.shown == 0 || is_open(object.area))
          << name << " is shown alone";
      for (const Id& id : object.attachments()) ASSERT_TRUE(FindAsset(id)) << name;
    } else if (const Area area = client->Area(item)) {
      ASSERT_TRUE(*area.parent == '\0' || area.state() != AreaState::kOpen || is_open(area.parent))
          << name << " is open in a closed parent";
      for (const Id& id :
           just_shown.contains(name) && is_open(area.name) ? area.objects() : std::span<const Id>())
        ASSERT_EQ(client->Object(client->FindObject(id).value_or(vic_item{})).shown, 1U)
            << name << " is shown in part";
    } else if (const Batch batch = client->Batch(item)) {
      ASSERT_FALSE(batch.shown != 0 && is_open(batch.area)) << name << " overlaps its stand-in";
      ASSERT_TRUE(FindAsset(batch.mesh)) << name;
    }
  }
}

void AreaGame::PollUntil(const std::function<bool()>& done) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  for (Poll(); !done(); Poll()) {
    ASSERT_TRUE(std::chrono::steady_clock::now() < deadline && !testing::Test::HasFatalFailure())
        << "gave up polling";
    client->Wait(std::chrono::milliseconds(100));
  }
}

void AreaGame::Settle() {
  client->Sync();
  PollUntil([&] { return client->stats().settled != 0; });
}

void AreaGame::Go(const Vec3& position) {
  viewer.MoveTo(position);
  Settle();
}

std::string AreaGame::Finish(const Request& request) {
  if (!request.ok()) return request.message;
  PollUntil([&] { return done_.contains(request.id); });
  Settle();
  return done_[request.id];
}

Names AreaGame::Open() const {
  std::vector<vic_item> items;
  client->OpenAreas(items);
  Names names;
  for (const vic_item& item : items) {
    const char* name = client->Area(item).name;
    names.insert(name != nullptr ? name : "(stale)");
  }
  return names;
}

Names AreaGame::Resident(Kind kind) const {
  Names names;
  for (const auto& [place, known] : resident_) {
    if (place.first == static_cast<vic_kind>(kind)) names.insert(known.first);
  }
  return names;
}

vic_node AreaGame::NodeOf(const std::string& id) const {
  const vic_node* node = Find(id).node;
  if (node != nullptr) return *node;
  ADD_FAILURE() << id << " is not resident, or has no node";
  return {};
}

Area AreaGame::Listed(const std::string& name) {
  EXPECT_EQ(Finish(client->ListAreas(name.c_str())), "");
  return client->ListedArea(0);
}

std::vector<std::string> AreaGame::Take(const Names& verbs) {
  std::vector<std::string> lines;
  for (const auto& [line, poll] : std::exchange(log, {})) {
    if (std::ranges::any_of(verbs, [&](const std::string& verb) { return line.starts_with(verb); }))
      lines.push_back(line);
  }
  return lines;
}

}  // namespace vicinity::test
