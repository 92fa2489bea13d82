#include "daemon/interest/attachment_policy.h"

#include <algorithm>
#include <memory>
#include <span>

namespace vicinity {
namespace {

struct Table {
  std::span<const ItemKey> AssetsOf(const ItemKey& owner) const {
    const auto found = assets.find(owner);
    return found == assets.end() ? std::span<const ItemKey>() : found->second;
  }
  const ItemKey& OwnerOf(const ItemKey& key) const {
    const auto found = owners.find(key);
    return found == owners.end() ? key : found->second;
  }

  absl::flat_hash_map<ItemKey, std::vector<ItemKey>> assets;
  absl::flat_hash_map<ItemKey, ItemKey> owners;
};

class AttachmentInterest final : public Interest {
 public:
  AttachmentInterest(std::unique_ptr<Interest> inner, std::shared_ptr<const Table> table)
      : inner_(std::move(inner)), table_(std::move(table)) {
    inner_->SetWake([this] { Wake(); });
  }

  bool Update(const Viewer& viewer, SetClaim set) override {
    return inner_->Update(viewer, [&](const ItemKey& key, Strength strength) { Claim(key, strength, set); });
  }
  void Release(SetClaim set) override {
    inner_->Release([&](const ItemKey& key, Strength strength) { Claim(key, strength, set); });
  }
  Rank RankOf(const ItemKey& key) const override { return inner_->RankOf(table_->OwnerOf(key)); }
  Box CompleteBounds(absl::FunctionRef<bool(const ItemKey&)> complete) const override {
    return inner_->CompleteBounds([&](const ItemKey& key) {
      return complete(key) && std::ranges::all_of(table_->AssetsOf(key), complete);
    });
  }
  void Recheck(const ItemKey& key) const override { inner_->Recheck(table_->OwnerOf(key)); }
  bool Pending() const override { return inner_->Pending(); }

 private:
  void Claim(const ItemKey& key, Strength strength, SetClaim set) const {
    set(key, strength);
    for (const ItemKey& asset : table_->AssetsOf(key)) set(asset, strength);
  }

  const std::unique_ptr<Interest> inner_;
  const std::shared_ptr<const Table> table_;
};

}  // namespace

Policy WithAttachments(Policy policy, absl::flat_hash_map<ItemKey, std::vector<ItemKey>> assets) {
  const auto table = std::make_shared<Table>(Table{.assets = std::move(assets)});
  for (const auto& [owner, keys] : table->assets) {
    for (const ItemKey& key : keys) table->owners[key] = owner;
  }
  if (table->owners.empty()) return policy;
  return {policy.kind, [make = std::move(policy.make_interest), table] {
            return std::make_unique<AttachmentInterest>(make(), table);
          }};
}

}  // namespace vicinity
