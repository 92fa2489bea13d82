#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/daemon_calls.h"
#include "cli/output.h"
#include "cli/survey/each_command.h"
#include "cli/survey/map_picture.h"
#include "cli/survey/options.h"
#include "cli/survey/survey_calls.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

struct MapOptions {
  std::string file;
  int64_t size = 1024;
  std::string bounds;
  std::string client;
  std::string overlay;
  std::string residency = "region";
};

absl::StatusOr<v1::Kind> ParseResidency(const std::string& text) {
  if (text == "region") return v1::KIND_REGION;
  if (text == "batch") return v1::KIND_BATCH;
  if (text == "none") return v1::KIND_UNSPECIFIED;
  return UsageError(absl::StrCat("--residency takes region, batch or none, not \"", text, "\"."));
}

// An id comes before a name.
absl::StatusOr<std::vector<v1::ClientStatus>> ChooseClients(const v1::GetStatusResponse& status,
                                                            const std::string& wanted) {
  std::vector<v1::ClientStatus> clients;
  for (const v1::ClientStatus& client : status.clients()) {
    if (wanted == absl::StrCat(client.id())) return std::vector{client};
    if (wanted.empty() || wanted == client.name()) clients.push_back(client);
  }
  if (wanted.empty() || !clients.empty()) return clients;
  return absl::NotFoundError(
      absl::StrCat("There is no client \"", wanted, "\". `vicinity status` shows those that there are."));
}

// Returns whether that was all of them.
absl::StatusOr<bool> AddItems(const Globals& globals, bool of_all, MapContent& content) {
  if (content.square_kind == v1::KIND_UNSPECIFIED) return true;
  std::vector<uint64_t> ids;
  ids.reserve(content.clients.size());
  for (const v1::ClientStatus& client : content.clients) ids.push_back(client.id());
  if (of_all && !ids.empty()) ids = {0};
  bool complete = true;
  for (const uint64_t id : ids) {
    // One list has a limit, so each kind gets its own.
    for (const v1::Kind kind : {content.square_kind, v1::KIND_AREA, v1::KIND_OBJECT}) {
      v1::ListItemsRequest request;
      request.set_client(id);
      request.add_kinds(kind);
      const absl::StatusOr<v1::ListItemsResponse> listed = ListItems(globals, request);
      if (absl::IsNotFound(listed.status())) break;  // It has just gone.
      VIC_RETURN_IF_ERROR(listed.status());
      content.items.insert(content.items.end(), listed->items().begin(), listed->items().end());
      complete &= !listed->truncated();
    }
  }
  return complete;
}

// The tiers of two families have nothing in common, so a batch goes by the size of its square.
void LevelBatchesBySize(MapContent& content) {
  const auto side_of = [](const v1::ItemStatus& item) {
    return item.key().kind() == v1::KIND_BATCH ? item.max().x() - item.min().x() : 0;
  };
  std::set<double> sides;
  for (const v1::ItemStatus& item : content.items) sides.insert(side_of(item));
  sides.erase(0);
  content.batch_sides.assign(sides.begin(), sides.end());
  for (v1::ItemStatus& item : content.items) {
    if (side_of(item) > 0) item.set_level(std::distance(sides.begin(), sides.find(side_of(item))));
  }
}

absl::Status Report(const Globals& globals, const std::string& file, const MapContent& content,
                    const MapPicture& picture, bool complete) {
  const v1::WorldMap& world = content.world;
  const auto districts = std::ranges::count(world.placements(), true, &v1::MapPlacement::district);
  const auto scatters = world.placements_size() - districts;
  int64_t viewers = 0;
  for (const v1::ClientStatus& client : content.clients) viewers += client.viewers_size();
  if (!complete)
    Warn("The clients have more items than the daemon lists, so the map lacks some. Try --client.");
  if (globals.json) {
    return Print(Json::Object({{"file", file},
                               {"width", picture.canvas.width()},
                               {"height", picture.canvas.height()},
                               {"frame", picture.frame.ToJson()},
                               {"level", world.has_terrain() ? Json(world.level()) : Json(nullptr)},
                               {"areas", world.areas_size()},
                               {"scatters", scatters},
                               {"districts", districts},
                               {"clients", content.clients.size()},
                               {"viewers", viewers},
                               {"items", content.items.size()},
                               {"truncated", !complete}})
                     .Line());
  }
  const v1::MapBounds& bounds = world.bounds();
  return Print(
      Field("Picture",
            absl::StrFormat("%s, %d x %d pixels", file, picture.canvas.width(), picture.canvas.height())) +
      Field("Bounds",
            absl::StrFormat("x %.9g to %.9g, z %.9g to %.9g; %s a pixel", bounds.min_x(), bounds.max_x(),
                            bounds.min_z(), bounds.max_z(), FormatMetres(picture.frame.metres_per_pixel()))) +
      Field("Content",
            absl::StrCat(FormatCount(world.areas_size(), "area"), ", ", FormatCount(scatters, "scatter"),
                         ", ", FormatCount(districts, "district"))) +
      Field("Clients", absl::StrCat(content.clients.size(), ", with ", FormatCount(viewers, "viewer"))));
}

absl::Status RunMap(const Globals& globals, const MapOptions& options) {
  VIC_RETURN_IF_ERROR(globals.CheckTarget());
  MapContent content;
  VIC_ASSIGN_OR_RETURN(content.square_kind, ParseResidency(options.residency));
  v1::GetMapRequest request;
  request.set_size(static_cast<uint32_t>(options.size));
  if (!options.bounds.empty()) {
    VIC_ASSIGN_OR_RETURN(*request.mutable_bounds(), ParseBounds(options.bounds));
  }
  VIC_ASSIGN_OR_RETURN(PictureFile file, PictureFile::Create(options.file));

  VIC_ASSIGN_OR_RETURN(const v1::GetStatusResponse status, GetStatus(globals));
  VIC_ASSIGN_OR_RETURN(content.clients, ChooseClients(status, options.client));
  // Straight after the viewers, so that the two agree.
  VIC_ASSIGN_OR_RETURN(const bool complete, AddItems(globals, options.client.empty(), content));
  LevelBatchesBySize(content);
  const bool as_client = options.overlay.empty() && !options.client.empty() && content.clients.size() == 1;
  request.set_overlay(as_client ? content.clients.front().overlay() : options.overlay);
  VIC_ASSIGN_OR_RETURN(content.world, GetMap(globals, request));
  content.title = TitleOf(globals, request.overlay());

  const MapPicture picture = DrawMap(content);
  VIC_RETURN_IF_ERROR(file.Write(picture.canvas));
  return Report(globals, options.file, content, picture, complete);
}

}  // namespace

void AddMap(Command& program, const Globals& globals) {
  const auto options = std::make_shared<MapOptions>();
  Command command =
      program.Subcommand("map", "Draw the world, its viewers and what is resident around them",
                         "vicinity -w island map island.png --bounds 0,0,2000,2000 --client my-game");
  command.Option("file", "FILE.png", options->file, "The picture to write");
  command.Require("file");
  command.Option("--size", "PIXELS", options->size, 64, 4096,
                 "The longer side of the map, without its legend (default: 1024)");
  command.Option("--bounds", "X0,Z0,X1,Z1", options->bounds, "The part to draw (default: the whole world)");
  command.Option("--client", "NAME|ID", options->client, "Show only this client (default: all)");
  command.Option("--overlay", "NAME", options->overlay,
                 "See the world through this overlay (default: that of --client, else the base)");
  command.Option("--residency", "region|batch|none", options->residency,
                 "The kind whose squares are tinted (default: region)");
  command.Action([&globals, options] { return RunMap(globals, *options); });
}

}  // namespace vicinity::cli
