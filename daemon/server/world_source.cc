#include "daemon/server/world_source.h"

#include "daemon/interest/terrain_policy.h"
#include "proto/status_macros.h"
#include "proto/strip_codec.h"

namespace vicinity {
namespace {

using Payloads = absl::StatusOr<std::vector<Payload>>;

std::vector<Policy> PoliciesFor(const WorldView& view) {
  if (view.terrain == nullptr) return {};
  return {TerrainPolicy(view.terrain->grid())};
}

absl::StatusOr<Payload> Unencode(const std::string& encoded) {
  const StripShape shape = ReadStripShape(encoded).value_or(StripShape{});
  std::string rows(shape.bytes(), '\0');
  std::vector<std::byte> scratch(StripScratchBytes(shape));
  VIC_RETURN_IF_ERROR(
      DecodeStrip(encoded, shape, reinterpret_cast<std::byte*>(rows.data()), shape.row_bytes(), scratch));
  return std::make_shared<const std::string>(std::move(rows));
}

Payloads ReadPayloads(PayloadCache& cache, const std::vector<ContentHash>& hashes, bool unencoded) {
  std::vector<Payload> payloads;
  for (const ContentHash& hash : hashes) {
    VIC_ASSIGN_OR_RETURN(Payload payload, cache.Get(hash));
    if (unencoded) {
      VIC_ASSIGN_OR_RETURN(payload, Unencode(*payload));
    }
    payloads.push_back(std::move(payload));
  }
  return payloads;
}

}  // namespace

WorldSource::WorldSource(WorldView view, Loop& loop, PayloadCache& cache, std::function<void()> on_answer)
    : view_(std::make_shared<const WorldView>(std::move(view))),
      loop_(loop),
      cache_(cache),
      on_answer_(std::move(on_answer)),
      stream_(PoliciesFor(*view_), *this) {}

template <typename Result>
void WorldSource::Answer(std::function<Result()> work, std::function<void(ClientStream&, Result)> deliver) {
  ++unanswered_;
  auto result = std::make_shared<Result>();
  loop_.Offload([result, work = std::move(work)] { *result = work(); },
                [result, deliver = std::move(deliver), weak = weak_from_this()] {
                  const std::shared_ptr<WorldSource> self = weak.lock();
                  if (self == nullptr) return;
                  --self->unanswered_;
                  deliver(self->stream_, std::move(*result));
                  self->on_answer_();
                });
}

void WorldSource::Describe(Ticket ticket, std::vector<ItemKey> keys) {
  Answer<std::vector<Lookup>>(
      [view = view_, keys = std::move(keys)] {
        std::vector<Lookup> lookups;
        for (const ItemKey& key : keys) {
          const RegionId id = RegionId::FromKey(key);
          const bool region = view->terrain != nullptr && id.key() == key;
          lookups.push_back(region ? view->terrain->Describe(id, view->layers) : DescriptionPtr());
        }
        return lookups;
      },
      [ticket](ClientStream& stream, const std::vector<Lookup>& lookups) {
        stream.Described(ticket, lookups);
      });
}

void WorldSource::Read(Ticket ticket, std::vector<ContentHash> hashes) {
  Answer<Payloads>([&cache = cache_, unencoded = view_->unencoded,
                    hashes = std::move(hashes)] { return ReadPayloads(cache, hashes, unencoded); },
                   [ticket](ClientStream& stream, Payloads payloads) {
                     stream.PayloadsRead(ticket, std::move(payloads));
                   });
}

}  // namespace vicinity
