"""Changes values in the text of a recipe, and keeps its comments and its order."""

import json
import re
from pathlib import Path

SOURCE = Path(__file__).with_name("showcase.toml")
_LEAST_HOUSE_DENSITY = 0.001


class Recipe:
    def __init__(self) -> None:
        self.paragraphs = SOURCE.read_text().strip().split("\n\n")

    def _find(self, line: str) -> list[int]:
        return [index for index, text in enumerate(self.paragraphs) if line in text]

    def set(self, line: str, **values: object) -> None:
        """Sets keys in the one table that has this line. A dictionary becomes an inline table."""
        [index] = self._find(line)
        for key, value in values.items():
            entry = f"{key} = {_toml(value)}"
            text, count = re.subn(rf"^{key} = .*", lambda _: entry, self.paragraphs[index], flags=re.M)
            self.paragraphs[index] = text if count else f"{text}\n{entry}"

    def remove(self, line: str) -> None:
        self.paragraphs = [text for text in self.paragraphs if line not in text]

    def remove_if_crowded_out(self, line: str, area: float) -> None:
        """Removes a rule that might place nothing on so many square metres, which would draw a warning."""
        for text in [self.paragraphs[index] for index in self._find(line)]:
            density = re.search(r"^density = (\S+)", text, re.M)
            if area * (float(density[1]) if density else _LEAST_HOUSE_DENSITY) < 6:
                self.paragraphs.remove(text)

    def append(self, table: str, name: str, **values: object) -> None:
        self.paragraphs.append(f"[[{table}]]\nname = {_toml(name)}")
        self.set(f"name = {_toml(name)}", **values)

    def bound_masks(self, file: str, bounds: list[list[float]]) -> None:
        key = f"file = {_toml(file)}"
        self.paragraphs = [text.replace(key, f"{key}, bounds = {_toml(bounds)}") for text in self.paragraphs]

    def text(self) -> str:
        return "\n\n".join(self.paragraphs) + "\n"


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key if key.isidentifier() else _toml(key)} = {_toml(item)}"
                                for key, item in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)
