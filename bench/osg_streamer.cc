// Each region is a PagedLOD over an .osgb file, which holds a node with a texture for each layer. No mesh is
// built and nothing is compiled for a GPU. A frame is what osgViewer does for the pager, and a traversal that
// only measures distances.
#include "bench/osg_streamer.h"

#include <unistd.h>

#include <cmath>
#include <cstring>
#include <osg/PagedLOD>
#include <osg/Texture2D>
#include <osgDB/DatabasePager>
#include <osgDB/WriteFile>
#include <thread>

#include "bench/bench_world.h"
#include "bench/in_process_streamer.h"
#include "common/world_folder.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::pair<GLenum, GLenum>, kLayers> kFormats = {
    {{GL_RED, GL_FLOAT}, {GL_RED, GL_UNSIGNED_INT}, {GL_RGBA, GL_UNSIGNED_BYTE}}};

fs::path PathOf(const fs::path& folder, Place place) {
  return folder / absl::StrCat(place.x, "_", place.z, ".osgb");
}

absl::Status WriteRegion(std::span<const std::byte> region, const fs::path& path, OsgFiles files) {
  const osg::ref_ptr<osg::Node> node = new osg::Node;
  for (int layer = 0; layer < kLayers; ++layer) {
    const osg::ref_ptr<osg::Image> image = new osg::Image;
    image->allocateImage(kRegionSize, kRegionSize, 1, kFormats[layer].first, kFormats[layer].second);
    std::memcpy(image->data(), &region[layer * kLayerBytes], kLayerBytes);
    node->getOrCreateStateSet()->setTextureAttribute(layer, new osg::Texture2D(image));
  }
  const osg::ref_ptr<osgDB::Options> options = new osgDB::Options(
      absl::StrCat("WriteImageHint=IncludeData", files == OsgFiles::kZlib ? " Compressor=zlib" : ""));
  if (osgDB::writeNodeFile(*node, path, options)) return absl::OkStatus();
  return absl::InternalError(absl::StrCat("OpenSceneGraph cannot write ", path.string(), "."));
}

absl::Status WriteViews(const fs::path& root, const fs::path& folder, OsgFiles files) {
  if (std::error_code ignored; fs::exists(folder / "complete", ignored)) return absl::OkStatus();
  VIC_RETURN_IF_ERROR(CreateFolder(folder));
  RegionReader reader(Codec::kZstdBlocks);
  std::vector<std::byte> region(kRegionBytes);
  std::vector<Place> centres(kDestinations.begin(), kDestinations.end());
  centres.push_back(kHome);
  for (const Place centre : centres) {
    for (const Place place : ViewOf(centre)) {
      VIC_RETURN_IF_ERROR(reader.Read(RegionPath(root, Codec::kZstdBlocks, place), region.data()));
      VIC_RETURN_IF_ERROR(WriteRegion(region, PathOf(folder, place), files));
    }
  }
  sync();  // Else they would be on their way to disk during the timing.
  return os::WriteFileDurably(folder / "complete", "");
}

// Makes the view a square, like those of the other streamers.
class SquareView final : public osg::NodeVisitor {
 public:
  SquareView() : osg::NodeVisitor(CULL_VISITOR, TRAVERSE_ACTIVE_CHILDREN) {}

  float getDistanceToViewPoint(const osg::Vec3& to, bool /*scaled*/) const override {
    return static_cast<float>(std::max(std::abs(to.x() - eye.x), std::abs(to.z() - eye.z)));
  }

  Point eye;
};

class OsgStreamer final : public Streamer {
 public:
  explicit OsgStreamer(const fs::path& folder) {
    for (int index = 0; index < kRegions; ++index) {
      const Place place = {index % kColumns, index / kColumns};
      const osg::ref_ptr<osg::PagedLOD> region = new osg::PagedLOD;
      region->setCenter(osg::Vec3d(MiddleOf(place).x, 0, MiddleOf(place).z));
      region->setRadius(kRegionSize);
      region->setFileName(0, PathOf(folder, place));
      region->setRange(0, 0, (kDistance + 0.5F) * kRegionSize);
      root_->addChild(region);
    }
    pager_->setUpThreads(InProcessStreamer::kLoaders, 0);
    pager_->setTargetMaximumNumberOfPageLOD(kViewSide * kViewSide);
    pager_->registerPagedLODs(root_);
    view_.setDatabaseRequestHandler(pager_);
    view_.setFrameStamp(frame_);
  }

  ~OsgStreamer() override { pager_->cancel(); }

  absl::Status MoveTo(Point position, Point /*velocity*/) override {
    view_.eye = position;
    return absl::OkStatus();
  }

  absl::StatusOr<int> Poll() override {
    frame_->setFrameNumber(frame_->getFrameNumber() + 1);
    frame_->setReferenceTime(MillisecondsSince(start_) / 1000);
    view_.setTraversalNumber(frame_->getFrameNumber());
    const auto arrivals = static_cast<int>(pager_->getDataToMergeListSize());
    pager_->updateSceneGraph(*frame_);
    pager_->signalBeginFrame(frame_);
    root_->accept(view_);
    pager_->signalEndFrame();
    return arrivals;
  }

  // The pager has nothing to wait on.
  void Wait() override {
    for (int i = 0; i < 100 && !pager_->requiresUpdateSceneGraph(); ++i)
      std::this_thread::sleep_for(std::chrono::microseconds(500));
  }

  bool Settled() const override { return !pager_->getRequestsInProgress(); }

  std::optional<RegionRows> Find(Place place, int level) const override {
    const osg::Group& region = *root_->getChild(place.index())->asGroup();
    if (level != 0 || region.getNumChildren() == 0) return std::nullopt;
    RegionRows rows;
    for (int layer = 0; layer < kLayers; ++layer) {
      const osg::StateAttribute* texture =
          region.getChild(0)->getStateSet()->getTextureAttribute(layer, osg::StateAttribute::TEXTURE);
      rows[layer] = {reinterpret_cast<const std::byte*>(texture->asTexture()->getImage(0)->data()),
                     kRowBytes};
    }
    return rows;
  }

 private:
  const Clock::time_point start_ = Clock::now();
  const osg::ref_ptr<osg::Group> root_ = new osg::Group;
  const osg::ref_ptr<osgDB::DatabasePager> pager_ = new osgDB::DatabasePager;
  const osg::ref_ptr<osg::FrameStamp> frame_ = new osg::FrameStamp;
  SquareView view_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Streamer>> StartOsgStreamer(const fs::path& root, OsgFiles files) {
  const fs::path folder = OsgFolder(root) / (files == OsgFiles::kZlib ? "zlib" : "plain");
  VIC_RETURN_IF_ERROR(WriteViews(root, folder, files));
  return std::make_unique<OsgStreamer>(folder);
}

}  // namespace vicinity::bench
