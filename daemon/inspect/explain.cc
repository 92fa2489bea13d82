#include "daemon/inspect/explain.h"

#include <algorithm>
#include <glm/common.hpp>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/overlay_name.h"
#include "daemon/areas/asset_table.h"
#include "daemon/inspect/chains.h"
#include "daemon/inspect/item_state.h"
#include "daemon/inspect/unclaimed.h"
#include "daemon/server/stream_service.h"
#include "proto/convert.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity {
namespace {

using absl::StrCat;
using absl::StrFormat;

struct Subject {
  ItemKey key;
  std::string name;
};

// What one overlay has stored of it.
struct Facts {
  absl::StatusOr<bool> exists = false;
  ObjectState object;
  const char* absence = "the world has no such item";
};

absl::StatusOr<Subject> ReadSubject(ItemKind kind, const std::string& id) {
  const std::string plain = PlainText(id, 255);
  if (kind == ItemKind::kArea) return Subject{AreaKey(id), AreaName(plain)};
  if (kind == ItemKind::kObject) return Subject{ObjectKey(id), ObjectName(plain)};
  if (kind == ItemKind::kRegion) {
    const std::vector<absl::string_view> parts = absl::StrSplit(id, '/');
    if (RegionId region; parts.size() == 3 && absl::SimpleAtoi(parts[0], &region.level) &&
                         region.level >= 0 && absl::SimpleAtoi(parts[1], &region.x) &&
                         absl::SimpleAtoi(parts[2], &region.z))
      return Subject{region.key(), ItemName(region.key())};
    return absl::InvalidArgumentError(
        StrCat("A region's id is LEVEL/X/Z, such as 0/3/-2, not \"", plain, "\"."));
  }
  if (kind == ItemKind{}) return absl::InvalidArgumentError("There is no such kind of item.");
  if (ItemKey key = {kind}; id.size() == 32 && std::ranges::all_of(id, absl::ascii_isxdigit) &&
                            absl::SimpleHexAtoi(id.substr(0, 16), &key.high) &&
                            absl::SimpleHexAtoi(id.substr(16), &key.low))
    return Subject{key, StrCat(KindName(kind), " ", id)};
  if (kind == ItemKind::kBatch) return Subject{StandInKey(AreaKey(id)), "the stand-in of " + AreaName(plain)};
  return absl::InvalidArgumentError(StrCat("An asset's id is 32 hexadecimal digits, not \"", plain, "\"."));
}

using ForEachClient = absl::FunctionRef<absl::Status(absl::FunctionRef<void(uint64_t, const Session&)>)>;

// For MODEL@X,Z: the finest batch there that a client claims, or else the coarsest. Empty for any other id.
absl::StatusOr<std::optional<Subject>> FindBatch(const Population& population, const std::string& id,
                                                 ForEachClient for_each_client) {
  const size_t at = id.rfind('@');
  if (at == std::string::npos) return std::nullopt;
  const std::vector<std::string> numbers = absl::StrSplit(id.substr(at + 1), ',');
  glm::dvec2 place;
  if (numbers.size() != 2 || !absl::SimpleAtod(numbers[0], &place.x) ||
      !absl::SimpleAtod(numbers[1], &place.y))
    return std::nullopt;
  const std::string name = PlainText(id.substr(0, at), 255);
  const std::optional<uint32_t> model = population.FindModel(id.substr(0, at));
  if (!model) return absl::InvalidArgumentError(StrCat("There is no model \"", name, "\"."));
  if (!(std::abs(place.x) <= kMaxCoordinate && std::abs(place.y) <= kMaxCoordinate))
    return absl::InvalidArgumentError("X and Z must be within 1e10 of zero.");
  const Family& family = population.families()[population.models()[*model].family];
  const auto key_at = [&](uint32_t tier) {
    const glm::ivec2 square(glm::floor(place / family.tiers[tier].side));
    return BatchId{family.id, tier, square.x, square.y}.key();
  };
  uint32_t tier = 0;
  VIC_RETURN_IF_ERROR(for_each_client([&](uint64_t, const Session& session) {
    while (tier + 1 < family.tiers.size() &&
           session.source()->stream().ledger().FindEntry(key_at(tier + 1)) != nullptr)
      ++tier;
  }));
  return Subject{key_at(tier), StrFormat("the LOD %d batch of \"%s\" at x %g, z %g", family.tiers[tier].lod,
                                         name, place.x, place.y)};
}

// A lookup might have to bake it, so one that was removed is found absent only once it is claimed.
bool RegionExists(const TerrainView* terrain, const RegionId& id) {
  return terrain != nullptr && id.level < terrain->grid().LevelCount() && terrain->grid().Contains(id);
}

Facts ReadFacts(World& world, const View& view, const ItemKey& key) {
  if (key.kind == ItemKind::kRegion) return {RegionExists(view.terrain.get(), RegionId::FromKey(key))};
  if (key.kind == ItemKind::kObject) {
    const absl::StatusOr<ObjectState> object = world.objects().Read(view.edits.overlay, key);
    return object.ok() ? Facts{object->body != nullptr, *object} : Facts{object.status()};
  }
  if (key.kind == ItemKind::kAsset) {
    const Lookup asset = DescribeAsset(world.store(), key);
    return asset.ok() ? Facts{*asset != nullptr} : Facts{asset.status()};
  }
  if (const std::optional<BatchId> batch = BatchId::FromKey(key))
    return {FamilyOf(view.instances.population->families(), *batch) != nullptr};
  const PlacedArea* area = view.areas->Find({ItemKind::kArea, key.high, key.low});
  if (key.kind == ItemKind::kArea) return {area != nullptr};
  return {.exists = area != nullptr && area->mark->stand_in.has_value(),
          .absence = area != nullptr ? "that area has none"
                                     : "there is no such area; for instances, ask about MODEL@X,Z"};
}

Cause Failure(const absl::Status& error) {
  return {"error", StrCat("of an error: ", absl::StripSuffix(error.message(), "."))};
}

// No word if it exists.
Cause Absence(const Facts& facts) {
  if (!facts.exists.ok()) return Failure(facts.exists.status());
  return *facts.exists ? Cause{} : Cause{"absent", facts.absence};
}

Cause FullPool(const ClientStream& stream, const Root& root) {
  const Rooms used = stream.budget().UsedWith(&root);
  for (const ItemKind kind : kItemKinds) {
    const Room& capacity = stream.capacity()[kind];
    if (used[kind].FitsIn(capacity)) continue;
    // A region pool's bytes follow its slots.
    const bool slots = used[kind].slots > capacity.slots || kind == ItemKind::kRegion;
    return {"budget",
            StrFormat(
                "the %1$s pool's %2$s are taken by items that are required or about as near; raise %1$s_%3$s",
                KindName(kind), slots ? StrCat(capacity.slots, " slots") : FormatBytes(capacity.bytes),
                slots ? "slots" : "bytes")};
  }
  return {"budget", "the pools had no room for it at the last step"};
}

Cause Wait(const ClientStream& stream, const Root& root) {
  if (stream.paused()) return {"paused", "the client has paused streaming"};
  for (const auto& [entry, group_end] : root.closure) {
    if (entry->fresh) continue;
    return {"queue", StrCat(entry->key == root.key ? "it" : NameIn(stream, entry->key),
                            stream.Baking(entry->key) ? " is waiting to be baked" : " is being looked up")};
  }
  return {"queue", StrCat("it is number ", stream.sender().Ahead(root) + 1, " in the queue",
                          stream.sender().AwaitsPoll(root) ? ", which waits for the game to poll" : "")};
}

Cause Obstacle(const ClientStream& stream, const Standing& standing) {
  if (standing.state == v1::ITEM_STATE_LOADING) return {"queue", "it is being read and sent"};
  if (standing.state == v1::ITEM_STATE_ABSENT) return Absence({});
  if (standing.state == v1::ITEM_STATE_FAILED) return Failure(standing.root->error);
  return standing.state == v1::ITEM_STATE_UNPLACED ? FullPool(stream, *standing.root)
                                                   : Wait(stream, *standing.root);
}

// Follows the state in a sentence.
std::string Holder(const v1::ClaimChain& claim) {
  const std::string who = claim.viewer().empty() ? "the client" : StrCat("viewer \"", claim.viewer(), "\"");
  if (claim.chain_size() == 1) return StrCat(" for ", who, ", because ", claim.reason());
  const auto& chain = claim.chain();
  return StrCat(", because ", who, " holds ", absl::StrJoin(chain.begin(), chain.end() - 1, ", which needs "),
                ", which needs it");
}

std::string Sentence(std::string text) {
  text[0] = absl::ascii_toupper(text[0]);
  return PlainText(text + ".");
}

void AddVerdict(uint64_t id, bool has_namesake, const Session& session, const Subject& subject,
                const Facts& facts, v1::ExplainResponse& response) {
  const ClientStream& stream = session.source()->stream();
  const Standing standing = StandingOf(stream, subject.key);
  v1::ClientVerdict& verdict = *response.add_clients();
  verdict.set_id(id);
  verdict.set_name(session.name());
  verdict.set_state(standing.state);
  const std::vector<v1::ClaimChain> claims = ChainsTo(stream, subject.key, standing.root);
  for (const v1::ClaimChain& claim : claims) (*response.add_claims() = claim).set_client(verdict.name());

  const std::string where =
      StrCat(" in client \"", verdict.name(), "\"", has_namesake ? StrCat(" (", id, ")") : "");
  if (const Held* held = stream.holdings().Find(subject.key)) {
    response.set_resident(true);
    const char* visibility = held->shown      ? ""
                             : held->complete ? ", hidden under what replaces it,"
                                              : ", hidden until the rest of its group has loaded,";
    verdict.set_explanation(
        Sentence(StrCat(subject.name, " is resident", visibility, where,
                        claims.empty() ? " until the daemon can unload it" : Holder(claims[0]))));
    return;
  }
  Cause cause = standing.root != nullptr ? Obstacle(stream, standing) : Absence(facts);
  if (*cause.word == '\0') cause = WhyUnclaimed(session, subject.key, facts.object);
  verdict.set_cause(cause.word);
  verdict.set_explanation(
      Sentence(StrCat(subject.name, " is not resident", where, ", because ", cause.clause)));
}

}  // namespace

absl::StatusOr<v1::ExplainResponse> Explain(World& world, const RequestHooks& hooks,
                                            const v1::ExplainRequest& request) {
  VIC_ASSIGN_OR_RETURN(Subject subject, ReadSubject(FromProto(request.kind()), request.id()));
  const auto for_each_client = [&](absl::FunctionRef<void(uint64_t, const Session&)> visit) {
    const bool ran = hooks.on_loop([&](const StreamService& streams) {
      streams.ForEachSession([&](uint64_t id, const Session& session) {
        if ((request.client() == 0 || request.client() == id) && session.source() != nullptr)
          visit(id, session);
      });
    });
    return ran ? absl::OkStatus() : absl::UnavailableError("The daemon is stopping.");
  };
  if (request.kind() == v1::KIND_BATCH) {
    VIC_ASSIGN_OR_RETURN(const std::optional<Subject> batch,
                         FindBatch(*world.population(), request.id(), for_each_client));
    subject = batch.value_or(subject);
  }
  // The store is read between two turns of the loop.
  std::map<std::string, std::shared_ptr<const View>> views;
  std::multiset<std::string> names;
  VIC_RETURN_IF_ERROR(for_each_client([&](uint64_t, const Session& session) {
    views[session.view()->edits.overlay] = session.view();
    names.insert(session.name());
  }));
  std::map<std::string, Facts> facts;
  for (const auto& [overlay, view] : views) facts[overlay] = ReadFacts(world, *view, subject.key);
  v1::ExplainResponse response;
  VIC_RETURN_IF_ERROR(for_each_client([&](uint64_t id, const Session& session) {
    if (const auto known = facts.find(session.view()->edits.overlay); known != facts.end())
      AddVerdict(id, names.count(session.name()) > 1, session, subject, known->second, response);
  }));

  if (!response.clients().empty()) {
    response.set_explanation(
        std::ranges::min_element(response.clients(), {}, [](const v1::ClientVerdict& verdict) {
          return Backwardness(verdict.state());
        })->explanation());
    return response;
  }
  VIC_ASSIGN_OR_RETURN(const std::shared_ptr<const View> base, world.ViewToRead(kBaseOverlay));
  const Cause absence = Absence(ReadFacts(world, *base, subject.key));
  response.set_explanation(
      Sentence(StrCat(subject.name, " is not resident, because ",
                      *absence.word != '\0' ? absence.clause : "no client is connected")));
  return response;
}

}  // namespace vicinity
