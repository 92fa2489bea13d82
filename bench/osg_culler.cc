// The peer of `cull`: a quadtree of groups, with a transform for each instance over shared LOD nodes.
#include <algorithm>
#include <memory>
#include <numeric>
#include <osg/Geometry>
#include <osg/LOD>
#include <osg/MatrixTransform>
#include <osgUtil/CullVisitor>
#include <span>

#include "bench/forest_scene.h"

namespace vicinity::bench {
namespace {

osg::RefMatrix* ToOsg(const glm::dmat4& matrix) {
  auto* const result = new osg::RefMatrix;
  for (int i = 0; i < 16; ++i) (*result)(i / 4, i % 4) = matrix[i / 4][i % 4];
  return result;
}

constexpr size_t kLeafSize = 16;
// OpenSceneGraph searches a node's parents to remove one, so LOD nodes are shared only within this many
// instances.
constexpr size_t kSharedWithin = 4096;

struct Placed : osg::MatrixTransform {
  uint32_t index = 0;
};

struct Mesh : osg::Geometry {
  uint8_t lod = 0;
};

// Notes what the visitor accepts. It is used only to compare outputs, and never timed.
class Recorder : public osgUtil::CullVisitor {
 public:
  using osgUtil::CullVisitor::apply;
  void apply(osg::Drawable& drawable) override {
    const unsigned before = _currentReuseRenderLeafIndex;
    osgUtil::CullVisitor::apply(drawable);
    if (_currentReuseRenderLeafIndex == before) return;
    const osg::NodePath& path = getNodePath();
    (*lods)[static_cast<Placed*>(path[path.size() - 3])->index] = static_cast<Mesh&>(drawable).lod;
  }

  std::vector<uint8_t>* lods = nullptr;
};

class OsgForest {
 public:
  explicit OsgForest(const ForestScene& forest) : instances_(forest.instances()) {
    for (int model = 0; model < kForestModels; ++model) {
      const auto [min, max] = ForestScene::ModelBounds(model);
      for (size_t lod = 0; lod < kForestLodDistances.size(); ++lod) {
        meshes_[model][lod] = new Mesh;
        meshes_[model][lod]->lod = static_cast<uint8_t>(lod);
        meshes_[model][lod]->setInitialBound({min.x, min.y, min.z, max.x, max.y, max.z});
      }
    }
    std::vector<uint32_t> indices(instances_.size());
    std::iota(indices.begin(), indices.end(), 0);
    root_ = Build(indices, 0, 0, kForestSide, nullptr);
    root_->getBound();
    viewport_->setViewport(0, 0, 1920, 1080);
  }

  // As osgUtil::SceneView does it, less the sorting of what is to be drawn.
  void Cull(const ForestCamera& camera, std::vector<uint8_t>* lods) {
    recorder_->lods = lods;
    osgUtil::CullVisitor& visitor = lods != nullptr ? *recorder_ : *visitor_;
    visitor.reset();
    visitor.setComputeNearFarMode(osg::CullSettings::DO_NOT_COMPUTE_NEAR_FAR);
    visitor.setCullingMode(osg::CullSettings::VIEW_FRUSTUM_CULLING);
    visitor.setStateGraph(states_.get());
    visitor.setRenderStage(stage_.get());
    stage_->reset();
    states_->clean();
    visitor.pushViewport(viewport_.get());
    visitor.pushProjectionMatrix(ToOsg(camera.projection));
    visitor.pushModelViewMatrix(ToOsg(camera.view), osg::Transform::ABSOLUTE_RF);
    root_->accept(visitor);
    visitor.popModelViewMatrix();
    visitor.popProjectionMatrix();
    visitor.popViewport();
  }

 private:
  using Lods = std::array<std::array<osg::ref_ptr<osg::LOD>, kForestScales.size()>, kForestModels>;

  osg::ref_ptr<osg::Group> Build(std::span<uint32_t> indices, float x, float z, float side, Lods* shared) {
    Lods own;
    if (shared == nullptr && indices.size() <= kSharedWithin) shared = &own;
    osg::ref_ptr<osg::Group> group = new osg::Group;
    if (indices.size() <= kLeafSize) {
      for (const uint32_t index : indices) group->addChild(Place(index, shared != nullptr ? *shared : own));
      return group;
    }
    side /= 2;
    for (int quadrant = 0; quadrant < 4; ++quadrant) {
      const bool east = (quadrant & 1) != 0;
      const bool south = (quadrant & 2) != 0;
      const auto end = std::partition(indices.begin(), indices.end(), [&](uint32_t index) {
        const glm::vec3& at = instances_[index].position;
        return (at.x >= x + side) == east && (at.z >= z + side) == south;
      });
      if (end != indices.begin())
        group->addChild(
            Build({indices.begin(), end}, east ? x + side : x, south ? z + side : z, side, shared));
      indices = {end, indices.end()};
    }
    return group;
  }

  osg::ref_ptr<Placed> Place(uint32_t index, Lods& shared) const {
    const ForestInstance& instance = instances_[index];
    const float scale = kForestScales[instance.scale];
    osg::ref_ptr<osg::LOD>& choice = shared[instance.model][instance.scale];
    if (!choice) {
      choice = new osg::LOD;
      // It measures in the model's units.
      for (size_t lod = 0; lod < kForestLodDistances.size(); ++lod) {
        choice->addChild(meshes_[instance.model][lod].get(),
                         lod == 0 ? 0 : kForestLodDistances[lod - 1] / scale,
                         kForestLodDistances[lod] / scale);
      }
    }
    osg::ref_ptr<Placed> placed = new Placed;
    placed->index = index;
    placed->setDataVariance(osg::Object::STATIC);
    placed->setMatrix(osg::Matrix::scale(scale, scale, scale) *
                      osg::Matrix::rotate(instance.yaw, osg::Y_AXIS) *
                      osg::Matrix::translate(instance.position.x, instance.position.y, instance.position.z));
    placed->addChild(choice.get());
    return placed;
  }

  const std::vector<ForestInstance>& instances_;
  std::array<std::array<osg::ref_ptr<Mesh>, kForestLodDistances.size()>, kForestModels> meshes_;
  osg::ref_ptr<osg::Group> root_;
  osg::ref_ptr<osg::Viewport> viewport_ = new osg::Viewport;
  osg::ref_ptr<osgUtil::StateGraph> states_ = new osgUtil::StateGraph;
  osg::ref_ptr<osgUtil::RenderStage> stage_ = new osgUtil::RenderStage;
  osg::ref_ptr<osgUtil::CullVisitor> visitor_ = new osgUtil::CullVisitor;
  osg::ref_ptr<Recorder> recorder_ = new Recorder;
};

}  // namespace

Culler MakeOsgCuller(const ForestScene& forest) {
  return [peer = std::make_shared<OsgForest>(forest)](
             const ForestCamera& camera, std::vector<uint8_t>* lods) { peer->Cull(camera, lods); };
}

}  // namespace vicinity::bench
