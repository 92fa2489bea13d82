#include "bench/object_world.h"

#include <fstream>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "bench/daemon_process.h"
#include "bench/object_scene.h"
#include "common/object_upload.h"
#include "common/world_folder.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

namespace fs = std::filesystem;

// Written last. It holds the recipe's fingerprint, and the import's time and memory.
constexpr char kManifest[] = "complete";
constexpr int kObjectsInBatch = 5000;
constexpr std::array kTypes = {"crate", "barrel", "lamp", "chest"};

void Describe(const ObjectRecipe& recipe, int number, v1::Object& object) {
  object.set_id(absl::StrCat(number));
  ToProto(Pose{recipe.position(number)}, *object.mutable_pose());
  v1::Vec3& half = *object.mutable_half_extents();
  half.set_x(ObjectScene::kHalfExtent);
  half.set_y(ObjectScene::kHalfExtent);
  half.set_z(ObjectScene::kHalfExtent);
  object.set_type(kTypes[number % kTypes.size()]);
  object.add_tags("prop");
  object.set_persistent(absl::StrFormat("%.14f%.14f", Scatter(number, 10), Scatter(number, 11)));
}

std::string Fingerprint(const ObjectRecipe& recipe) {
  v1::Object last;
  Describe(recipe, recipe.count - 1, last);
  return absl::StrCat(recipe.count, "-", kFormatVersion, "-",
                      std::hash<std::string>()(last.SerializeAsString()));
}

absl::Status Build(const ObjectRecipe& recipe, const fs::path& manifest, ObjectWorld& world) {
  std::cerr << "Importing " << recipe.count << " objects into " << world.path.string() << ", once.\n";
  for (const fs::path& path : {manifest, world.path}) VIC_RETURN_IF_ERROR(Remove(path));
  VIC_ASSIGN_OR_RETURN(const auto daemon, DaemonProcess::Start(world.path));
  const Clock::time_point start = Clock::now();
  VIC_RETURN_IF_ERROR(ImportObjects(recipe, daemon->address()));
  world.import_seconds = MillisecondsSince(start) / 1000;
  world.import_megabytes = PeakMegabytes(daemon->pid());
  VIC_RETURN_IF_ERROR(DaemonProcess::Stop(world.path));
  return os::WriteFileDurably(manifest, absl::StrCat(Fingerprint(recipe), " ", world.import_seconds, " ",
                                                     world.import_megabytes, "\n"));
}

}  // namespace

absl::Status ImportObjects(const ObjectRecipe& recipe, const std::string& address) {
  int next = 0;
  const auto fill = [&](v1::ImportedObjects& batch) {
    batch.Clear();
    while (next < recipe.count && batch.objects_size() < kObjectsInBatch) {
      Describe(recipe, next, *batch.add_objects());
      batch.add_lines(++next);
    }
    return absl::OkStatus();
  };
  VIC_ASSIGN_OR_RETURN(const v1::ImportObjectsResponse imported, UploadObjects(address, fill));
  if (std::cmp_not_equal(imported.objects(), recipe.count))
    return absl::InternalError(absl::StrCat("The world has ", imported.objects(), " objects."));
  return absl::OkStatus();
}

absl::StatusOr<ObjectWorld> OpenObjectWorld(const Workspace& workspace, const ObjectRecipe& recipe) {
  const fs::path root = workspace.cache / recipe.name;
  ObjectWorld world;
  world.path = root / "world";
  VIC_ASSIGN_OR_RETURN(world.lock, ReserveFolder(root));
  VIC_RETURN_IF_ERROR(DaemonProcess::Stop(world.path));
  std::string fingerprint;
  const absl::StatusOr<FolderState> state = InspectFolder(world.path);
  const bool current =
      std::ifstream(root / kManifest) >> fingerprint >> world.import_seconds >> world.import_megabytes &&
      fingerprint == Fingerprint(recipe) && state.ok() && *state == FolderState::kWorld;
  if (!current || workspace.rebuild) VIC_RETURN_IF_ERROR(Build(recipe, root / kManifest, world));
  return world;
}

}  // namespace vicinity::bench
