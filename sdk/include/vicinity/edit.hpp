// The C++20 layer over vic_edit. vicinity.hpp includes it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "vicinity/object.hpp"
#include "vicinity/vicinity.h"

namespace vicinity {

// A level-0 sample, counted from the terrain's origin.
struct Sample {
  int64_t x = 0;
  int64_t z = 0;
};

// Changes to be applied as one. Client::Submit() reports any error in building them.
class Edit {
 public:
  // `heights` is whole rows of `width`. `mask` is empty, or as long: samples with a 0 are left alone.
  Edit& WriteHeights(Sample first, uint32_t width, std::span<const float> heights,
                     std::span<const uint8_t> mask = {}) {
    const bool whole =
        width > 0 && heights.size() % width == 0 && (mask.empty() || mask.size() == heights.size());
    return Write({.size = 0,
                  .type = VIC_SAMPLE_FLOAT32,
                  .layer = "height",
                  .x = first.x,
                  .z = first.z,
                  .width = width,
                  .depth = whole ? static_cast<uint32_t>(heights.size() / width) : 0,
                  .data = heights.data(),
                  .row_pitch = 0,
                  .mask = mask.empty() ? nullptr : mask.data()});
  }
  // Any layer. It sets `size`.
  Edit& Write(vic_samples samples) {
    samples.size = sizeof(samples);
    vic_write_samples(edit_.get(), &samples);
    return *this;
  }
  Edit& AddRegion(int32_t x, int32_t z, float height = 0) {
    vic_add_region(edit_.get(), x, z, height);
    return *this;
  }
  Edit& RemoveRegion(int32_t x, int32_t z) {
    vic_remove_region(edit_.get(), x, z);
    return *this;
  }
  Edit& Expect(int32_t x, int32_t z, uint64_t revision) {
    vic_expect_region(edit_.get(), x, z, revision);
    return *this;
  }

  // Creates or replaces it.
  Edit& PutObject(const ObjectSpec& object) {
    object.WithC([&](const vic_object& plain) { vic_put_object(edit_.get(), &plain); });
    return *this;
  }
  // Sets only the VIC_OBJECT_ `fields`.
  Edit& ChangeObject(const ObjectSpec& object, uint32_t fields) {
    object.WithC([&](const vic_object& plain) { vic_change_object(edit_.get(), &plain, fields); });
    return *this;
  }
  Edit& RemoveObject(const std::string& id) {
    vic_remove_object(edit_.get(), detail::NameToC(id));
    return *this;
  }
  Edit& ExpectObject(const std::string& id, uint64_t revision) {
    vic_expect_object(edit_.get(), detail::NameToC(id), revision);
    return *this;
  }

  // With its objects and the areas inside it.
  Edit& MoveArea(const std::string& name, const Vec3& position, const Quat& orientation = {}) {
    vic_move_area(edit_.get(), detail::NameToC(name), position, orientation);
    return *this;
  }

  // Creates or replaces them. `flags` are VIC_INSTANCES_.
  Edit& PutInstances(const std::string& model, const Vec3& origin, std::span<const vic_instance> instances,
                     uint32_t flags = 0) {
    vic_put_instances(edit_.get(), detail::NameToC(model), origin, instances.data(), instances.size(), flags);
    return *this;
  }
  Edit& RemoveInstance(uint64_t id, const Vec3& position = {}) {
    vic_remove_instance(edit_.get(), id, position);
    return *this;
  }
  Edit& RestoreInstance(uint64_t id) {
    vic_restore_instance(edit_.get(), id);
    return *this;
  }

  vic_edit* release() { return edit_.release(); }

 private:
  std::unique_ptr<vic_edit, void (*)(vic_edit*)> edit_{vic_new_edit(), vic_free_edit};
};

}  // namespace vicinity
