// Each of these adds one command to the program. `globals` must outlive it.
#pragma once

#include <functional>

#include "cli/areas/scene_options.h"
#include "cli/export/export_options.h"
#include "cli/globals.h"
#include "cli/import/terrain_options.h"
#include "cli/recipe/apply_options.h"
#include "common/command_line.h"

namespace vicinity::cli {

// Both programs parse `import`, and differ in what they do with the options once those are checked.
// Returns `import` itself.
Command AddImport(Command& program, const Globals& globals,
                  const std::function<absl::Status(const TerrainOptions&)>& import_terrain);
// The same goes for `apply`, `export` and the scene commands.
void AddApply(Command& program, const Globals& globals,
              const std::function<absl::Status(const ApplyOptions&)>& apply);
Command AddExport(Command& program, const Globals& globals,
                  const std::function<absl::Status(const ExportOptions&)>& export_terrain);
void AddImportScene(Command& import, const Globals& globals,
                    const std::function<absl::Status(const SceneOptions&)>& import_scene);
void AddExportScene(Command& parent, const Globals& globals,
                    const std::function<absl::Status(const SceneExportOptions&)>& export_scene);
void AddExportInstances(Command& parent, const Globals& globals);
void AddImportAsset(Command& import, const Globals& globals);
void AddRemove(Command& program, const Globals& globals);
void AddAreas(Command& program, const Globals& globals);
void AddImportObjects(Command& import, const Globals& globals);
void AddGenerate(Command& program, const Globals& globals);
void AddOverlay(Command& program, const Globals& globals);
void AddInfo(Command& program, const Globals& globals);
void AddStatus(Command& program, const Globals& globals);
void AddMetrics(Command& program, const Globals& globals);
void AddProbe(Command& program, const Globals& globals);
void AddFly(Command& program, const Globals& globals);
void AddStop(Command& program, const Globals& globals);

}  // namespace vicinity::cli
