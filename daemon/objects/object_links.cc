#include "daemon/objects/object_links.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "daemon/stream/groups.h"
#include "proto/area.h"
#include "proto/status_macros.h"

namespace vicinity {

LinkCheck::Node LinkCheck::NodeOf(const v1::Object& object) {
  return {.exists = true,
          .id = object.id(),
          .area = object.area(),
          .dependency_ids = {object.dependencies().begin(), object.dependencies().end()},
          .dependencies = DependenciesOf(object)};
}

void LinkCheck::Put(const ItemKey& key, const v1::Object& object, std::string origin) {
  Node& node = nodes_[key] = NodeOf(object);
  node.origin = std::move(origin);
  for (const ItemKey& target : node.dependencies) dependents_[target].push_back(key);
  if (!node.dependencies.empty()) linked_.push_back(key);
}

void LinkCheck::Remove(const ItemKey& key, const std::string& id) {
  nodes_[key] = {.id = id};
  removed_.push_back(key);
}

LinkCheck::Node LinkCheck::ReadStored(const ItemKey& key) {
  absl::StatusOr<std::optional<v1::Object>> stored = table_.GetObject(key);
  error_.Update(stored.status());
  const std::optional<v1::Object> object = std::move(stored).value_or(std::nullopt);
  return object ? NodeOf(*object) : Node{};
}

const LinkCheck::Node& LinkCheck::Find(const ItemKey& key) {
  const auto [found, added] = nodes_.try_emplace(key);
  if (added) found->second = ReadStored(key);
  return found->second;
}

std::vector<ItemKey> LinkCheck::DependentsOf(const ItemKey& key) {
  std::vector<ItemKey> dependents;
  if (const auto found = dependents_.find(key); found != dependents_.end()) dependents = found->second;
  error_.Update(table_.AddDependents(key, dependents));
  if (!table_.is_base()) error_.Update(table_.Base().AddDependents(key, dependents));
  std::ranges::sort(dependents);
  dependents.erase(std::ranges::unique(dependents).begin(), dependents.end());
  // The overlay, or a change, may have undone a stored link.
  std::erase_if(dependents, [&](const ItemKey& other) {
    return !std::ranges::binary_search(Find(other).dependencies, key);
  });
  return dependents;
}

absl::Status LinkCheck::Run() {
  absl::Status status;
  for (size_t i = 0; i < removed_.size() && status.ok(); ++i) status = CheckNotNeeded(removed_[i]);
  for (const ItemKey& key : enclosed_) {
    for (const ItemKey& dependent : DependentsOf(key)) status.Update(CheckDependenciesExist(Find(dependent)));
  }
  // An origin is a line, so the shorter is the earlier.
  std::ranges::stable_sort(linked_, {}, [&](const ItemKey& key) {
    const std::string_view origin = Find(key).origin;
    return std::pair(origin.size(), origin);
  });
  std::vector<ItemKey> grown;
  size_t more = 0;
  for (const ItemKey& key : status.ok() ? linked_ : std::vector<ItemKey>()) {
    const Node& node = Find(key);
    const absl::Status exist = CheckDependenciesExist(node);
    if (!exist.ok() && !status.ok()) ++more;
    status.Update(exist);
    if (status.ok() && !std::ranges::includes(ReadStored(key).dependencies, node.dependencies))
      grown.push_back(key);
  }
  if (more > 0)
    status = {status.code(), absl::StrCat(status.message(), " Others that lack a dependency: ", more, ".")};
  if (status.ok()) status = CheckClosures(std::move(grown));
  return error_.ok() ? status : error_;
}

absl::Status LinkCheck::CheckNotNeeded(const ItemKey& key) {
  constexpr size_t kNamed = 3;
  std::vector<std::string> ids;
  for (const ItemKey& dependent : DependentsOf(key)) ids.push_back(Find(dependent).id);
  if (ids.empty()) return absl::OkStatus();
  std::ranges::sort(ids);
  std::string message =
      absl::StrCat("The ", ObjectName(Find(key).id), " cannot be removed: it is needed by ");
  for (size_t i = 0; i < std::min(ids.size(), kNamed); ++i)
    absl::StrAppend(&message, i == 0 ? "" : ", ", ObjectName(ids[i]));
  if (ids.size() > kNamed) absl::StrAppend(&message, " and ", ids.size() - kNamed, " more");
  return absl::FailedPreconditionError(message + ".");
}

absl::Status LinkCheck::CheckDependenciesExist(const Node& node) {
  for (const std::string& id : node.dependency_ids) {
    const Node& needed = Find(ObjectKey(id));
    if (needed.exists && (needed.area.empty() || needed.area == node.area)) continue;
    return absl::FailedPreconditionError(absl::StrCat(
        node.origin, "The ", ObjectName(node.id), " needs ", ObjectName(id),
        !needed.exists ? ", which does not exist."
                       : ", and only the objects of " + AreaName(needed.area) + " may need that."));
  }
  return absl::OkStatus();
}

absl::Status LinkCheck::CheckClosures(std::vector<ItemKey> keys) {
  absl::flat_hash_set<ItemKey> affected(keys.begin(), keys.end());
  for (size_t i = 0; i < keys.size(); ++i) {
    for (const ItemKey& dependent : DependentsOf(ItemKey(keys[i]))) {
      if (affected.insert(dependent).second) keys.push_back(dependent);
    }
  }
  const std::vector<GroupedKey> sorted = SortIntoGroups(
      keys, [&](const ItemKey& key) -> std::span<const ItemKey> { return Find(key).dependencies; });

  // A sum over its dependencies may count an object twice, so one that passes the limit is counted exactly.
  absl::flat_hash_map<ItemKey, size_t> at_most;
  for (size_t begin = 0; begin < sorted.size(); begin = sorted[begin].group_end) {
    const auto group = std::span(sorted).subspan(begin, sorted[begin].group_end - begin);
    size_t size = group.size();
    for (const GroupedKey& member : group) {
      for (const ItemKey& dependency : Find(member.key).dependencies) size += at_most[dependency];
    }
    if (size > kMaxObjectClosure) size = CountClosure(group[0].key);
    if (size > kMaxObjectClosure) {
      const Node& node = Find(group[0].key);
      return absl::FailedPreconditionError(absl::StrCat(
          node.origin, "The ", ObjectName(node.id), " would need more than ", kMaxObjectClosure - 1,
          " other objects, directly or through them, which is the limit."));
    }
    for (const GroupedKey& member : group) at_most[member.key] = size;
  }
  return absl::OkStatus();
}

size_t LinkCheck::CountClosure(const ItemKey& key) {
  std::vector<ItemKey> closure = {key};
  absl::flat_hash_set<ItemKey> seen = {key};
  for (size_t i = 0; i < closure.size() && closure.size() <= kMaxObjectClosure; ++i) {
    for (const ItemKey& dependency : Find(closure[i]).dependencies) {
      if (seen.insert(dependency).second) closure.push_back(dependency);
    }
  }
  return closure.size();
}

}  // namespace vicinity
