// What the parts of a check share. One thread.
#pragma once

#include <functional>
#include <string>

#include "daemon/maintain/moment.h"
#include "daemon/survey/pace.h"
#include "vicinity/v1/maintain.pb.h"

namespace vicinity {

class Findings {
 public:
  using Repair = std::function<absl::Status()>;

  explicit Findings(bool repairs) : repairs_(repairs) {}

  // Notes a problem, unless `status` is OK or says that the check was cancelled. `repair` is called if
  // repairs were asked for. Returns whether the subject is sound now.
  bool Note(const absl::Status& status, const std::string& subject, const std::string& overlay,
            const Repair& repair = nullptr);

  v1::CheckReport report;

 private:
  const bool repairs_;
};

struct Checking {
  World& world;
  const Moment& moment;
  survey::Pace& pace;
  Findings& findings;
};

// Each reads one part of the world. They stop early if the check is cancelled.
void CheckBaseTerrain(const Checking& check);
void CheckOverlayTerrain(const Checking& check, const View& view);
void CheckAssets(const Checking& check);
void CheckAreas(const Checking& check);
void CheckObjects(const Checking& check, const std::string& overlay);

}  // namespace vicinity
