"""Usage: python3 -m showcase VICINITY FOLDER [HEIGHTMAP [OPTION...]]

Fills FOLDER with showcase.toml and all that it names. VICINITY is the program that reads the heightmap.
"""

import subprocess
import sys
from pathlib import Path

from .castle import bailey
from .country import country
from .cover import MASK_COLORS, Land
from .gltf import write_glb
from .ground import Ground
from .heightmap import fit_heightmap
from .houses import church, houses
from .island import CLIMATE, SITES, make_island
from .objects import write_flight, write_objects
from .plants import plants
from .png import write_png
from .recipe import SOURCE, Recipe
from .rooms import rooms
from .sites import CASTLE_REACH, CHURCH_REACH, Spot, under


def write_island(folder: Path) -> Ground:
    ground = make_island()
    land = Land(ground, ground.heights < SITES.sea, SITES, CLIMATE)
    ground.heights.astype("<f4").tofile(folder / "heights.r32")
    write_png(folder / "color.png", land.cover.shape, [land.colors()])
    write_png(folder / "cover.png", land.cover.shape, [land.cover], MASK_COLORS)
    return ground


def main(vicinity: str, destination: str, *heightmap: str) -> None:
    folder, recipe = Path(destination), Recipe()
    if heightmap:
        ground, sites = fit_heightmap(Path(vicinity), heightmap, folder, recipe)
    else:
        ground, sites = write_island(folder), SITES

    def foundation(spot: Spot, reach: float) -> float:
        return spot.position[1] - float(under(ground, spot.place, reach).min()) + 3

    write_glb(folder / "plants.glb", plants())
    write_glb(folder / "houses.glb", houses())
    write_glb(folder / "country.glb", country())
    write_glb(folder / "castle.glb", bailey(foundation(sites.castle, CASTLE_REACH)) | rooms())
    write_glb(folder / "church.glb", church(foundation(sites.church, CHURCH_REACH)))
    write_objects(folder / "objects.jsonl", ground, sites)
    write_flight(folder / "flight.path", sites)
    (folder / SOURCE.name).write_text(recipe.text())


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)  # It has said why.
    except OSError as error:
        sys.exit(f"Cannot make the showcase's sources: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
