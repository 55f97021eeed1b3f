"""Write the generated blocks of the manual: `python scripts/reference`. With `--check`, only name the stale pages."""

import re
import sys
from pathlib import Path

import operation_pages
import settings_pages

DOCS = Path(__file__).parents[2] / "docs"
BLOCK = re.compile(r"(?s)<!-- generated: (.+?) -->\n.*?<!-- end -->")


def updated(page: str, blocks: dict[str, str]) -> str:
    """Replace each marked block. One that the page lacks is added at its end, and one that is gone is removed."""

    def marked(name: str) -> str:
        return f"<!-- generated: {name} -->\n{blocks[name].strip()}\n<!-- end -->" if name in blocks else ""

    missing = [name for name in blocks if name not in BLOCK.findall(page)]
    page = BLOCK.sub(lambda found: marked(found[1]), page)
    return "\n\n".join([page.rstrip(), *map(marked, missing)]) + "\n"


def main() -> int:
    stale = []
    for name, blocks in (operation_pages.blocks() | settings_pages.blocks()).items():
        page = (DOCS / name).read_text(encoding="utf-8")
        if (text := updated(page, blocks)) != page:
            stale.append(name)
            if "--check" not in sys.argv:
                (DOCS / name).write_text(text, encoding="utf-8")
    if stale and "--check" in sys.argv:
        print(f"Out of date: {', '.join(stale)}. Run `python scripts/reference`.")
        return 1
    return 0


sys.exit(main())
