#include "bench/object_world.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "bench/object_scene.h"
#include "common/object_upload.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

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
  return absl::StrCat(recipe.count, "-", std::hash<std::string>()(last.SerializeAsString()));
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

absl::StatusOr<CachedWorld> OpenObjectWorld(const Workspace& workspace, const ObjectRecipe& recipe) {
  return OpenCachedWorld(workspace, recipe.name, Fingerprint(recipe),
                         [&](const std::string& address) { return ImportObjects(recipe, address); });
}

}  // namespace vicinity::bench
