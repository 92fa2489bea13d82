#include "cli/population/coarser_lods.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <map>
#include <optional>

#include "cli/areas/simplify.h"
#include "cli/population/bare_mesh.h"
#include "cli/population/portrait.h"

namespace vicinity::cli {
namespace {

constexpr size_t kLastTriangles = 42;
constexpr size_t kLeastTriangles = 12;
// As from Portrait::DifferenceFrom(). The last LOD is seen as a few pixels.
constexpr double kMostDifference = 0.16;
constexpr double kMostLastDifference = 0.3;
// A mesh that keeps its texture is worth this much more difference than one that is dressed again.
constexpr double kTextureBonus = 0.02;
// Above this, a triangle that no portrait shows may only be small.
constexpr size_t kMostJudgedTriangles = 600;

struct Draft {
  scene::Mesh mesh;
  double difference = 1;
};

// No one way to simplify suits every model: props are often heaps of loose parts with a seam at every edge.
// So this tries several, and keeps what looks most like the original.
class Coarsener {
 public:
  Coarsener(const scene::Mesh& mesh, const Box& frame, bool two_sided)
      : mesh_(mesh),
        bare_(mesh),
        frame_(frame),
        two_sided_(two_sided),
        original_(frame, bare_.positions(), bare_.indices(), two_sided) {}

  Draft Best(size_t triangles) const {
    Draft best = WithSeams(triangles);
    if (best.difference < kTextureBonus) return best;
    best.difference -= kTextureBonus;
    const bool judged = triangles <= kMostJudgedTriangles;
    for (const bool sloppy : {false, true}) {
      // Triangles that turn out to be hidden are dropped, so it may start from more.
      for (const double surplus : {1.0, 1.15, 1.3, 1.5, 1.75, 2.0, 2.5, 3.0}) {
        const std::vector<uint32_t> indices =
            WithoutSeams(static_cast<size_t>(surplus * static_cast<double>(triangles)), sloppy);
        const Portrait portrait(frame_, bare_.positions(), indices, two_sided_);
        const double difference = portrait.DifferenceFrom(original_);
        if (difference < best.difference) {
          scene::Mesh mesh = Dressed(indices, portrait, judged);
          if (mesh.Triangles() > triangles) break;
          best = {std::move(mesh), difference};
        }
        if (!judged) break;
      }
    }
    return best;
  }

 private:
  Draft WithSeams(size_t triangles) const {
    Draft draft = {mesh_};
    const double share = static_cast<double>(triangles) / static_cast<double>(mesh_.Triangles());
    for (scene::Primitive& primitive : draft.mesh.primitives) Simplify(primitive, share, kInfinity);
    if (draft.mesh.Triangles() > triangles) return {};
    const BareMesh bare(draft.mesh);
    draft.difference =
        Portrait(frame_, bare.positions(), bare.indices(), two_sided_).DifferenceFrom(original_);
    return draft;
  }

  std::vector<uint32_t> WithoutSeams(size_t triangles, bool sloppy) const {
    const std::vector<uint32_t>& all = bare_.indices();
    const float* positions = &bare_.positions()[0].x;
    const size_t count = bare_.positions().size();
    const size_t target = std::min(3 * triangles, all.size());
    std::vector<uint32_t> kept(all.size());
    kept.resize(sloppy ? meshopt_simplifySloppy(kept.data(), all.data(), all.size(), positions, count,
                                                sizeof(glm::vec3), target, 1, nullptr)
                       : meshopt_simplify(kept.data(), all.data(), all.size(), positions, count,
                                          sizeof(glm::vec3), target, 1, 0, nullptr));
    return kept;
  }

  // Each triangle takes after the one of the original that is most often seen where it is.
  scene::Mesh Dressed(const std::vector<uint32_t>& indices, const Portrait& portrait,
                      bool drop_hidden) const {
    std::vector<std::map<uint32_t, double>> votes(indices.size() / 3);
    std::vector<bool> seen(votes.size());
    for (size_t i = 0; i < portrait.pixels().size(); ++i) {
      const Portrait::Pixel& mine = portrait.pixels()[i];
      const Portrait::Pixel& theirs = original_.pixels()[i];
      if (mine.triangle == Portrait::kNothing) continue;
      seen[mine.triangle] = true;
      if (theirs.triangle != Portrait::kNothing)
        votes[mine.triangle][theirs.triangle] += 1 / (0.05 + std::abs(mine.depth - theirs.depth));
    }
    // Without a vote, it takes after one that shares a corner.
    std::vector<uint32_t> touching(bare_.positions().size());
    for (size_t i = 0; i < bare_.indices().size(); ++i) touching[bare_.indices()[i]] = i / 3;
    std::vector<uint32_t> kept;
    std::vector<uint32_t> likeness;
    for (size_t triangle = 0; triangle < votes.size(); ++triangle) {
      if (drop_hidden && !seen[triangle]) continue;
      const std::span corners = std::span(indices).subspan(3 * triangle, 3);
      kept.insert(kept.end(), corners.begin(), corners.end());
      const auto winner =
          std::ranges::max_element(votes[triangle], {}, [](const auto& vote) { return vote.second; });
      likeness.push_back(winner != votes[triangle].end() ? winner->first : touching[corners[0]]);
    }
    return bare_.Dress(kept, likeness);
  }

  const scene::Mesh& mesh_;
  BareMesh bare_;
  Box frame_;
  bool two_sided_;
  Portrait original_;
};

}  // namespace

std::vector<scene::Mesh> MakeCoarserLods(const scene::Mesh& mesh, size_t count, bool two_sided) {
  const Box frame = mesh.Bounds(glm::dmat4(1));
  if (count == 0 || !std::isnormal(glm::length(glm::vec3(frame.max - frame.min))))
    return std::vector<scene::Mesh>(count, mesh);
  const Coarsener coarsener(mesh, frame, two_sided);
  std::vector<scene::Mesh> lods;
  while (lods.size() < count) {
    const bool last = lods.size() + 1 == count;
    scene::Mesh lod = lods.empty() ? mesh : lods.back();
    const size_t before = lod.Triangles();
    size_t triangles = std::max(kLeastTriangles, last ? std::min(before / 4, kLastTriangles) : before / 4);
    for (; triangles < before; triangles += triangles / 3) {
      Draft draft = coarsener.Best(triangles);
      if (draft.difference > (last ? kMostLastDifference : kMostDifference)) continue;
      lod = std::move(draft.mesh);
      break;
    }
    lods.push_back(std::move(lod));
  }
  return lods;
}

}  // namespace vicinity::cli
