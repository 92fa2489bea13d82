#include "tests/daemon/object_fixture.h"

#include "daemon/transfer/object_import.h"
#include "proto/convert.h"
#include "proto/convert_object.h"

namespace vicinity::test {

absl::StatusOr<v1::MoveObjectsResponse> ObjectWorld::Move(const std::string& overlay, const std::string& id,
                                                          const glm::dvec3& position, uint64_t stamp) {
  v1::MoveObjectsRequest request;
  request.set_overlay(overlay);
  AddMove(ObjectKey(id), {position}, *request.mutable_moves());
  request.add_stamps(stamp);
  return world->objects().Move(request);
}

v1::MoveObjectsResponse ObjectWorld::Flush(const std::string& overlay) {
  v1::MoveObjectsRequest request;
  request.set_overlay(overlay);
  request.set_flush(true);
  return world->objects().Move(request).value();
}

absl::StatusOr<v1::ImportObjectsResponse> ObjectWorld::ImportObjects(const std::vector<v1::Object>& objects,
                                                                     bool force) {
  v1::ImportObjectsStart start;
  start.set_protocol_version(kProtocolVersion);
  start.set_force(force);
  const std::unique_ptr<ObjectImport> import = ObjectImport::Start(*world, start).value();
  v1::ImportedObjects message;
  for (const v1::Object& object : objects) {
    *message.add_objects() = object;
    message.add_lines(message.objects_size());
  }
  if (absl::Status added = import->Add(message); !added.ok()) return added;
  return import->Commit([] { return false; });
}

ObjectsById ObjectWorld::ReadTiles(const std::string& overlay, std::vector<Tile> tiles) {
  const Page page = world->objects().ReadPage(overlay, {.tiles = std::move(tiles)});
  EXPECT_THAT(page.failed_tiles, testing::IsEmpty());
  ObjectsById objects;
  for (const ObjectState& state : page.objects) {
    const v1::Object object = ToObject(state);
    EXPECT_TRUE(objects.emplace(object.id(), object).second) << object.id() << " is there twice";
  }
  return objects;
}

ObjectsById ObjectWorld::All(const std::string& overlay) {
  std::vector<Tile> tiles(kChunkLevels);
  for (int level = 0; level < kChunkLevels; ++level)
    tiles[level] = {static_cast<uint8_t>(level), Tile::kWholeLevel};
  return ReadTiles(overlay, tiles);
}

std::optional<v1::Object> ObjectWorld::Get(const std::string& overlay, const std::string& id) {
  const Page page = world->objects().ReadPage(overlay, {.keys = {ObjectKey(id)}});
  return page.objects.empty() ? std::nullopt : std::optional(ToObject(page.objects[0]));
}

double ObjectWorld::XOf(const std::string& overlay, const std::string& id) {
  const std::optional<v1::Object> object = Get(overlay, id);
  return object ? object->pose().position().x() : NAN;
}

v1::Object MakeObject(const std::string& id, double x, const std::vector<std::string>& dependencies) {
  v1::Object object;
  object.set_id(id);
  object.mutable_pose()->mutable_position()->set_x(x);
  for (const std::string& dependency : dependencies) object.add_dependencies(dependency);
  return object;
}

v1::Change Put(const v1::Object& object) {
  v1::Change change;
  *change.mutable_put_object() = object;
  return change;
}

v1::Change Set(const v1::Object& object, uint32_t fields) {
  v1::Change change;
  *change.mutable_change_object()->mutable_object() = object;
  change.mutable_change_object()->set_fields(fields);
  return change;
}

v1::Change Remove(const std::string& id) {
  v1::Change change;
  change.set_remove_object(id);
  return change;
}

}  // namespace vicinity::test
